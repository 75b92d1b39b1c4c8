import json

import pytest

from arena.errors import InvalidError
from arena.log_lines import LogError
from arena_core.referee.record import MatchRecord, Outcome, forfeited
from arena_core.verify.log import verify_log
from arena_server.execution.claim import JobResult
from arena_server.jobs import queries
from arena_server.results import overview
from arena_server.results.bracket import bracket
from arena_server.tournaments import replays, rounds
from tests.arena_core.verify.season import Season
from tests.arena_server.tournaments.verifying import verified
from tests.arena_server.web.visiting import Document, Visitor, playing
from tests.support.server import unique

FOUR = ("a/x", "b/x", "c/x", "d/x")


def play_level(scripted, name):
    """Stores the waiting jobs, with side 0 winning every match."""
    for job_id in scripted.waiting(name):
        claim, records = scripted(queries.claim, job_id), []
        for plan in claim.job.matches:
            score, winner = forfeited((0, 0), [1], plan.rules)
            outcome = Outcome(score, winner, True, (False, True), (False, False), ())
            records.append(MatchRecord(plan, outcome))
        assert scripted(queries.store, job_id, claim.attempt, JobResult(records))


def progress(scripted, name):
    t = scripted.about(name, overview.describe)
    return t.matches_played, t.matches_planned


def test_later_rounds_have_more_boards_and_a_clear_win_has_no_extra_ones(scripted):
    scripted.create("cup", *FOUR, format="knockout", more_boards=2, third_place=True)
    assert progress(scripted, "cup") == (0, 16)
    scripted.start("cup")
    scripted.pair("cup")
    scripted.play_out("cup")
    ties = scripted.about("cup", bracket).ties
    assert [(t.winner, t.top.wins + t.bottom.wins) for t in ties] == [
        ("a/x", 2),
        ("b/x", 2),
        ("c/x", 6),
        ("a/x", 6),
    ]
    assert progress(scripted, "cup") == (16, 16)
    assert [scripted.standings("cup")[bot].rank for bot in FOUR] == [1, 2, 3, 4]


def test_a_level_tie_goes_to_extra_boards_and_then_to_the_better_seed(scripted):
    scripted.begin("cup", "b/x", "a/x", format="knockout", extra_boards=3)
    play_level(scripted, "cup")
    assert progress(scripted, "cup") == (2, 8)
    play_level(scripted, "cup")
    scripted(rounds.close_round, scripted.row("cup").id, (), scripted.limits)
    (final,) = scripted.about("cup", bracket).ties
    assert (final.winner, final.extra_boards, final.top.wins) == ("b/x", 3, 4)

    scripted(replays.replay_round, "cup", "", scripted.limits)
    scripted.play_out("cup")
    (final,) = scripted.about("cup", bracket).ties
    assert (final.winner, final.extra_boards, progress(scripted, "cup")) == ("a/x", 0, (2, 2))


def test_the_qualifiers_standings_seed_the_bracket(scripted):
    scripted.begin("league", *reversed(FOUR), format="round-robin")
    scripted.add_bots("e/x")
    scripted.create("cup", "e/x", "c/x", format="knockout", qualify_from="league", qualify_top=3)
    scripted.play_out("league")
    scripted.start("cup")
    scripted.pair("cup")
    assert scripted.field("cup") == ["a/x", "b/x", "c/x", "e/x"]


def test_it_ends_early_if_both_finalists_leave(scripted):
    scripted.begin("cup", *FOUR, format="knockout")
    scripted.play_round("cup")
    scripted.withdraw("cup", "a/x")
    scripted.withdraw("cup", "b/x")
    scripted.pair("cup")
    assert (scripted.row("cup").state, scripted.row("cup").rounds) == ("finished", 1)


def test_what_makes_no_sense_is_refused(server):
    for fields, said in [
        ({"format": "knockout", "rounds": 3}, "as many rounds as its field needs"),
        ({"third_place": True}, "set format to knockout"),
    ]:
        with pytest.raises(InvalidError, match=said):
            server.organiser.create_tournament(unique("cup"), **fields)
    assert server.organiser.bracket(server.begin("house/greedy", "house/random")).ties == ()


def test_a_knockout_is_played_drawn_and_verified(server, tmp_path):
    bot = f"{unique('<b>')}/x"
    with playing(server, bot):
        cup = server.begin(bot, "house/greedy", "house/random", format="knockout", target=1)
        server.organiser.wait(cup)
    drawn = server.client().bracket(cup)
    assert [tie.pairing for tie in drawn.ties] == [None, 0, 0]
    assert drawn.ties[-1].winner == server.organiser.standings(cup)[0].bot
    assert "the pairings follow from" in " ".join(verified(server, cup, tmp_path).checked)
    page = Document(Visitor(server).get(f"/tournaments/{cup}").text)
    assert all(text in page.text for text in (bot, "Semi-finals", "Winner of the final"))
    assert f"/tournaments/{cup}/rounds/2/pairings/0" in page.links


@pytest.mark.parametrize(
    ("change", "said"),
    [({"extra_boards": 2}, "a match is missing"), ({"extra_boards": 0}, "has no round 1")],
)
def test_verify_holds_a_level_tie_to_its_extra_boards(scripted, tmp_path, change, said):
    season = Season(scripted, "knockout", seed=0, field=2)
    season.step()
    season.step()
    scripted.play_round(season.name, absent=("a/x", "house/greedy"))
    scripted.play_round(season.name, absent=("a/x",))
    header, *matches = season.log()
    log = tmp_path / "log.jsonl"
    log.write_text("".join(json.dumps(line) + "\n" for line in (header, *matches)))
    assert verify_log(log).matches == 4
    header["settings"] |= change
    log.write_text("".join(json.dumps(line) + "\n" for line in (header, *matches)))
    with pytest.raises(LogError, match=said):
        verify_log(log)
