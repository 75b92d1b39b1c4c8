from collections import Counter

import pytest

from arena import read_log
from arena.bundles.packing import pack
from arena.log_lines import read_every_line
from tests.arena_cli.local_bots import write

QUICK = ("--jobs", 1, "--seed", 1)


def test_a_round_robin_shares_its_deals_and_its_log_verifies(arena):
    bots = ["random", "greedy", "random"]
    report = arena.json("match", *bots, "--boards", 6, "--log", "log", *QUICK)
    matches = list(read_log("log"))
    assert arena.json("verify", "log")["matches"] == report["matches"] == 36
    assert len({match.id for match in matches}) == 36
    assert list(Counter(match.seed for match in matches).values()) == [6] * 6

    wins = Counter(match.entrants[match.winner] for match in matches)
    assert {each["bot"]: each["wins"] for each in report["ratings"]} == wins
    assert set(wins) == {"house/random (A)", "house/greedy", "house/random (C)"}
    assert report["ratings"][0]["bot"] == "house/greedy"
    assert report["ratings"][0]["low"] > 1500


def test_a_gauntlet_reports_what_was_played_before_a_bot_failed_to_start(arena):
    broken = write("bot.py", "raise SystemExit(3)")
    outcome = arena.run("match", "greedy", "random", broken, "--gauntlet", "--boards", 2, *QUICK)
    assert outcome.status == 1
    assert "bot.py didn't start" in outcome.err
    assert "Stopped early, after 1 pairing (4 matches)" in outcome.out
    assert ["A", "house/greedy", "1500"] in [line.split()[:3] for line in outcome.out.splitlines()]


def test_two_bots_have_only_the_keys_that_they_always_had(arena):
    report = arena.json("match", "greedy", "random", "--gauntlet", "--sprt", "--boards", 1, *QUICK)
    assert " ".join(report) == (
        "seed rules move_ms bank_ms boards matches deals seconds interrupted win_rate elo margin "
        "sprt bots worst"
    )
    assert " ".join(report["sprt"]) == "verdict margin llr bound cap"


def test_each_side_gets_its_own_parameters_and_one_seat_beside_a_partner(arena, tmp_path):
    source = """\
        import os
        def play(view):
            return view.legal[int(os.environ.get("PARAM_PICK", 0))]
        """
    bot = write("bot.py", source)
    flags = ["--partner", "greedy", "--boards", 1, "--target", 1, "--log", "log", *QUICK]
    report = arena.json("match", f"{bot}:pick=-1", bot, *flags)
    assert report["partner"] == "house/greedy"
    assert arena.json("verify", "log")["matches"] == 2
    first, second = read_log("log")
    assert first.seats == ("bot.py:pick=-1", "bot.py", "house/greedy", "house/greedy")
    picks = {"bot.py:pick=-1": -1, "bot.py": 0}
    own = [each for each in first.decisions + second.decisions if each.bot in picks]
    assert all(each.move == each.view.legal[picks[each.bot]] for each in own)
    times = [each.ms for each in own if each.bot == bot]
    assert report["bots"][1]["thinking_ms"]["mean"] == pytest.approx(sum(times) / len(times))
    sha256 = pack(tmp_path / bot, tmp_path / "bundle").sha256
    assert next(read_every_line(tmp_path / "log"))[1]["sha256"] == [sha256, sha256, None, None]


def test_the_test_on_wins_stops_early(arena):
    said = arena("match", "random", "greedy", "--sprt", "--elo", 50, *QUICK)
    assert "A is not better than B by 50 Elo" in said


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("random greedy random --sprt", "--sprt compares two bots, not 3"),
        ("random greedy --elo 5", "Add --sprt"),
        ("random greedy --sprt --elo 5 --margin 1", "Give one of them"),
        ("random greedy --sprt --elo nan", "--elo is a gain from"),
        ("random greedy --partner .", "a partner is a house bot"),
        ("random greedy:depth=2", "house/greedy takes no parameters"),
        ("random " * 27, "at most 26 bots"),
    ],
)
def test_what_makes_no_sense_is_refused(arena, words, said):
    assert said in arena.error("match", *words.split())
