"""`arena verify` on who met whom. That needs no match, so these logs are one line long."""

from dataclasses import replace

import pytest

from arena.log_lines import LogError
from arena_core.formats import swiss
from arena_core.formats.interface import Round
from arena_core.match_log.lines import LogSelection, header_line
from arena_core.verify.log import verify_log
from arena_server.store import tournaments
from arena_server.tournaments import repairs, replays
from tests.arena_server.tournaments.scripted_arena import ORGANISER

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def bots(count):
    """In order of seed, which is also their order of strength."""
    return [f"t{number:02}/x" for number in range(count)]


def verify(scripted, **changes):
    """What could not be checked, besides the matches and the secret."""
    header = replace(scripted.header("cup"), selection=LogSelection(bot="not/entered"))
    path = scripted.data / "log.jsonl"
    path.write_bytes(header_line(replace(header, **changes)))
    unchecked = verify_log(path, header.commitment).unchecked
    return [line for line in unchecked if not line.startswith(("the standings", "the seeds"))]


def trade_opponents(paired):
    (a, b), (c, d), *others = paired.pairs
    return Round(((a, d), (c, b), *others), paired.byes)


def give_the_leader_the_bye(paired):
    (leader, opponent), *others = paired.pairs
    return Round(((opponent, *paired.byes), *others), (leader,))


def swap_pairings(paired):
    return Round(paired.pairs[::-1], paired.byes)


def swap_sides(paired):
    return Round(tuple(pair[::-1] for pair in paired.pairs), paired.byes)


@pytest.mark.parametrize("settings", [{"rounds": 8}, {"format": "round-robin"}])
def test_rounds_with_every_kind_of_coming_and_going_verify(scripted, settings):
    scripted.begin("cup", *bots(9), **settings)
    scripted.withdraw("cup", "t03/x")
    scripted.play_round("cup", absent=["t05/x"])
    scripted.pair("cup")
    scripted.play_round("cup", absent=["t05/x"])
    scripted(replays.replay_round, "cup", "", scripted.limits)
    scripted.enter("cup", "t03/x")
    if "rounds" in settings:
        scripted.enter("cup", "house/greedy")
    scripted.play_round("cup")
    scripted.pair("cup")
    assert verify(scripted) == []
    scripted(repairs.disqualify, "cup", "t01/x", "", ORGANISER, scripted.limits)
    scripted.play_out("cup")
    assert verify(scripted) == []


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (trade_opponents, r"t00/x has t\d\d/x, where they give t\d\d/x"),
        (give_the_leader_the_bye, r"t\d\d/x has t\d\d/x, where they give t00/x"),
        (swap_pairings, "its pairings or their sides are out of order"),
        (swap_sides, "its pairings or their sides are out of order"),
    ],
)
def test_a_rigged_swiss_round_is_caught(scripted, change, complaint):
    scripted.begin("cup", *bots(13), rounds=3)
    scripted.play_round("cup")
    scripted.pair("cup", change)
    with pytest.raises(LogError, match=f"round 2 doesn't follow the pairing rules: {complaint}"):
        verify(scripted)


def test_a_round_robin_keeps_to_its_schedule(scripted):
    scripted.create("cup", *bots(4), format="round-robin")
    scripted.start("cup")
    scripted.pair("cup", trade_opponents)
    with pytest.raises(LogError, match="t00/x has t02/x, where they give t03/x"):
        verify(scripted)


@pytest.mark.parametrize("pairings", [((0, 2), (1, 5), (4, 3)), ((0, 4), (2, 1), (3, 5))])
def test_either_of_two_equally_good_rounds_verifies(scripted, pairings):
    scripted.begin("cup", *bots(6), rounds=3)
    scripted.play_round("cup")
    scripted.pair("cup")
    scripted.play_round("cup")
    ids = [entrant.id for entrant in scripted.about("cup", tournaments.entrants)]
    scripted.pair("cup", lambda _: Round(tuple((ids[a], ids[b]) for a, b in pairings), ()))
    assert verify(scripted) == []


def test_a_round_that_gave_way_to_the_plan_verifies(scripted, monkeypatch):
    scripted.begin("cup", *bots(6), rounds=5)
    for absent in (["t01/x"], []):  # now the best third round would leave two triangles
        scripted.play_round("cup", absent)
        scripted.pair("cup")
    assert verify(scripted) == []

    monkeypatch.setattr(swiss, "_schedules", lambda *_: iter(()))  # a search that finds no plan
    [caveat] = verify(scripted)
    assert caveat.startswith("that round 3 had to be paired as it was to avoid a later rematch")


def test_no_plan_excuses_a_rematch(scripted):
    first_round = []
    scripted.create("cup", *bots(6), rounds=5)
    scripted.start("cup")
    scripted.pair("cup", lambda paired: first_round.append(paired) or paired)
    scripted.play_round("cup")
    scripted.pair("cup", lambda _: first_round[0])
    with pytest.raises(LogError, match="round 2 doesn't follow the pairing rules"):
        verify(scripted)


def test_an_act_excuses_an_entrant_only_from_the_next_round(scripted):
    scripted.begin("cup", *bots(3), rounds=3)
    scripted.play_round("cup")
    scripted.pair("cup", lambda paired: Round(paired.pairs, ()))
    for bot in bots(3):
        scripted.withdraw("cup", bot)
    with pytest.raises(LogError, match="t01/x has no pairing or bye in round 2"):
        verify(scripted)


def test_a_withdrawn_entrant_cannot_be_paired(scripted):
    scripted.begin("cup", *bots(3), rounds=3)
    scripted.withdraw("cup", "t02/x")
    scripted.play_round("cup")
    scripted.pair("cup")
    byes = scripted.header("cup").byes
    with pytest.raises(LogError, match="t02/x is paired in round 2 without being in it"):
        verify(scripted, byes=(*byes, replace(byes[0], round=2)))
