import json
import pickle
from dataclasses import replace

import pytest

import arena
from arena_cli import main
from scopone import Clock, encoding
from tests.support.paths import ROOT

RECORDING_BOT = """\
import pickle
def play(view):
    with open("seen", "ab") as file:
        file.write(pickle.dumps((view, view.legal[-1])).hex().encode() + b"\\n")
    return view.legal[-1]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One board of a bot that recorded what it saw and did."""
    folder = tmp_path_factory.mktemp("logged")
    (folder / "bot.py").write_text(RECORDING_BOT)
    flags = "--boards 1 --jobs 1 --rules traditional --move-ms 30000 --partner greedy --json"
    log = ["--log", str(folder / "log")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_CACHE", str(folder / "cache"))
        assert main(["match", str(folder / "bot.py"), "random", *flags.split(), *log]) == 0
    return folder


def edited(folder, path, change):
    first, second = (folder / "log").read_text().splitlines()
    change(line := json.loads(second))
    path.write_text(f"{first}\n{json.dumps(line)}\n")
    return path


def test_each_decision_is_what_the_bot_saw_and_did(folder):
    seen = [pickle.loads(bytes.fromhex(line)) for line in (folder / "seen").read_text().split()]
    matches = list(arena.read_log(str(folder / "log")))
    own = [each for match in matches for each in match.decisions if each.bot.endswith("bot.py")]
    assert [(each.view, each.move) for each in own] == seen
    assert all(encoding.action_mask(e.view)[encoding.to_action(e.view, e.move)] for e in own)
    assert [(match.id, match.winner is not None) for match in matches] == [
        ("0-0", True),
        ("0-1", True),
    ]
    assert matches[0].deals[0] == matches[1].deals[0]
    assert arena.read_standings(folder / "log") == ()


def test_the_bank_runs_down_and_the_referees_move_is_no_decision(folder, tmp_path):
    def slow(line):
        plays = line["deals"][0]["plays"]
        plays[0]["ms"], plays[4]["fault"] = 31_200, "timeout"

    _, match = arena.read_log(edited(folder, tmp_path / "log", slow))
    clocks = {each.play: each.view.clock for each in match.decisions if each.deal == 0}
    assert 4 not in clocks
    assert (clocks[0], clocks[8], clocks[9]) == tuple(Clock(30_000, n) for n in (5000, 0, 5000))

    _, match = arena.read_log(
        edited(folder, tmp_path / "log", lambda m: m["deals"][0]["plays"][0].update(ms=31_200))
    )
    assert match.decisions[4].view.clock == Clock(30_000, 3800)
    _, untimed = arena.read_log(edited(folder, tmp_path / "log", lambda m: m.pop("timing")))
    assert untimed.decisions[4].view == replace(match.decisions[4].view, clock=None)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda m: m.pop("seats"), "seats is malformed"),
        (lambda m: m["rules"].update(hand_size=3), "hand_size must be 9 or 10"),
        (lambda m: m["deals"][0]["plays"].pop(0), "line 2"),
        (lambda m: m["deals"][0]["plays"].append(m["deals"][0]["plays"][0]), "deal is over"),
        (lambda m: m["deals"][0]["hands"].pop(), "four hands"),
        (lambda m: m["deals"][0]["plays"][0].update(card="joker"), "joker"),
    ],
)
def test_a_bad_line_is_named(folder, tmp_path, change, said):
    with pytest.raises(arena.InvalidError, match="line 2") as error:
        list(arena.read_log(edited(folder, tmp_path / "log", change)))
    assert said in str(error.value)


def test_every_release_s_logs_are_read():
    logs = sorted((ROOT / "tests/data/releases").rglob("*.jsonl*"))
    first = [match for log in logs for match in [next(arena.read_log(log), None)] if match]
    assert first
    assert all(each.view.clock for match in first for each in match.decisions)
    assert all(arena.read_standings(log)[0].rank == 1 for log in logs[:1])
