import json

import pytest

from arena.errors import InvalidError, RefusedError
from arena_cli.terminal.summary import facts
from arena_core.match_log.validation import InconsistentLogError
from arena_core.verify.audit import TournamentAudit
from arena_server.tournaments import repairs, replays
from tests.arena_server.tournaments.remotes import HOUSE
from tests.arena_server.tournaments.scripted_arena import ORGANISER
from tests.arena_server.tournaments.verifying import verified

FIELD = ("a/x", "b/x", "c/x", "d/x")
SMALL = {"format": "adaptive", "matches": 200, "min_matches": 4}


def test_it_is_settled_on_a_real_server_and_its_log_verifies(server, connect, tmp_path):
    settings = {"format": "adaptive", "matches": 60, "boards": 2, "min_matches": 8, "target": 1}
    cup = server.begin(*HOUSE, connect(server).name, confidence=0.6, **settings)
    ended = server.organiser.wait(cup)

    assert "settled with 60%" in ended.reason or "budget of 60 matches" in ended.reason
    assert ended.matches_played == ended.matches_planned <= 60
    budget = "up to 60 matches, until first place is 60% sure; at least 8 for each entrant"
    assert ("Budget", budget) in facts(ended)
    ratings = [line.elo for line in server.organiser.standings(cup)]
    assert ratings == sorted(ratings, reverse=True)
    report = verified(server, cup, tmp_path)
    assert report.matches == ended.matches_played
    assert [each for each in report.unchecked if "choice of opponents" in each]

    header, *rest = map(json.loads, (tmp_path / "log.jsonl").read_text().splitlines())
    header["standings"][0]["elo"] += 5
    audit = TournamentAudit(header, ())
    for match in (line for line in rest if line["type"] == "match"):
        audit.match(match)
    with pytest.raises(InconsistentLogError, match=r"standings\[0\]\.elo"):
        audit.conclude()


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"matches": 100}, "matches means nothing in the swiss format.* set format to adaptive"),
        ({"format": "round-robin", "rounds": 3}, "as many rounds as its field needs"),
        ({"format": "adaptive"}, "needs a budget"),
        (SMALL | {"rounds": 3}, "Leave out rounds"),
        (SMALL | {"pause_s": 60}, "Leave out pause_s"),
        (SMALL | {"confidence": 95}, "confidence must be from 0.5 to 1, not 95"),
        (SMALL | {"confidence": float("nan")}, "confidence must be"),
        (SMALL | {"places": 0}, "places must be"),
        (SMALL | {"matches": 3}, "2 entrants need 4 matches"),
    ],
)
def test_a_setting_that_makes_no_sense_is_refused_with_the_reason(server, fields, error):
    with pytest.raises(InvalidError, match=error):
        server.organiser.create_tournament("senseless", **{"boards": 1} | fields)


def test_a_field_too_large_for_the_budget_does_not_start(scripted):
    scripted.create("cup", *FIELD, **SMALL | {"matches": 6})
    with pytest.raises(RefusedError, match="4 entrants need 8 matches to play 4 each"):
        scripted.start("cup")


def test_an_absentee_has_a_second_round_and_its_opponents_their_minimum(scripted):
    scripted.begin("cup", *FIELD, **SMALL)
    scripted.play_round("cup", absent={"a/x"})
    assert "a/x" in scripted.field("cup")
    scripted.pair("cup")
    scripted.play_round("cup", absent={"a/x"})
    assert "a/x" not in scripted.field("cup")
    scripted.pair("cup")
    scripted.play_out("cup")

    lines = scripted.standings("cup")
    assert [next(iter(lines)), list(lines)[-1]] == ["b/x", "a/x"]
    assert lines["a/x"].elo is None


def test_a_late_entrant_can_win(scripted):
    scripted.begin("cup", *FIELD[1:], **SMALL)
    scripted.add_bots("a/x")
    scripted.enter("cup", "a/x")
    scripted.play_out("cup")
    assert scripted.standings("cup")["a/x"].rank == 1
    assert scripted.row("cup").reason.startswith("first place was settled")


def test_a_replay_reopens_it_and_it_plays_on_without_a_disqualified_leader(scripted):
    scripted.begin("cup", *FIELD, **SMALL)
    scripted.play_out("cup")
    settled_in = scripted.row("cup").round
    scripted(replays.replay_round, "cup", "a faulty host", scripted.limits)
    scripted(repairs.disqualify, "cup", "a/x", "cheating", ORGANISER, scripted.limits)
    scripted.play_out("cup")
    assert scripted.row("cup").round > settled_in
    assert scripted.standings("cup")["b/x"].rank == 1
