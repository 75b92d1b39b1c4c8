"""`arena verify` on who met whom. That needs no match, so these logs are one line long."""

from dataclasses import replace

import pytest

from arena_core.formats import swiss
from arena_core.formats.interface import Round
from arena_core.match_log.lines import LogSelection, header_line
from arena_core.match_log.reading import LogError
from arena_core.verify.log import verify_log
from arena_server.results import log_sections
from arena_server.store import tournaments
from arena_server.tournaments import repairs
from tests.arena_server.tournaments.books import ORGANISER

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def bots(count):
    """In order of seed, which is also their order of strength."""
    return [f"t{number:02}/x" for number in range(count)]


def verify(books, **changes):
    """What could not be checked, besides the matches and the secret."""
    header = books.about("cup", log_sections.header, LogSelection(bot="t00/x"))
    path = books.data / "log.jsonl"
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
def test_rounds_with_every_kind_of_coming_and_going_verify(books, settings):
    books.begin("cup", *bots(9), **settings)
    books.withdraw("cup", "t03/x")
    books.play_round("cup", absent=["t05/x"])
    books.pair("cup")
    books.play_round("cup", absent=["t05/x"])
    books(repairs.replay_round, "cup", "", books.limits)
    books.enter("cup", "t03/x")
    if "rounds" in settings:
        books.enter("cup", "house/greedy")
    books.play_round("cup")
    books.pair("cup")
    assert verify(books) == []
    books(repairs.disqualify, "cup", "t01/x", "", ORGANISER, books.limits)
    books.play_out("cup")
    assert verify(books) == []


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (trade_opponents, r"t00/x has t\d\d/x, where they give t\d\d/x"),
        (give_the_leader_the_bye, r"t\d\d/x has t\d\d/x, where they give t00/x"),
        (swap_pairings, "its pairings or their sides are out of order"),
        (swap_sides, "its pairings or their sides are out of order"),
    ],
)
def test_a_rigged_swiss_round_is_caught(books, change, complaint):
    books.begin("cup", *bots(13), rounds=3)
    books.play_round("cup")
    books.pair("cup", change)
    with pytest.raises(LogError, match=f"round 2 doesn't follow the pairing rules: {complaint}"):
        verify(books)


def test_a_round_robin_keeps_to_its_schedule(books):
    books.create("cup", *bots(4), format="round-robin")
    books.start("cup")
    books.pair("cup", trade_opponents)
    with pytest.raises(LogError, match="t00/x has t02/x, where they give t03/x"):
        verify(books)


@pytest.mark.parametrize("pairings", [((0, 2), (1, 5), (4, 3)), ((0, 4), (2, 1), (3, 5))])
def test_either_of_two_equally_good_rounds_verifies(books, pairings):
    books.begin("cup", *bots(6), rounds=3)
    books.play_round("cup")
    books.pair("cup")
    books.play_round("cup")
    ids = [entrant.id for entrant in books.about("cup", tournaments.entrants)]
    books.pair("cup", lambda _: Round(tuple((ids[a], ids[b]) for a, b in pairings), ()))
    assert verify(books) == []


def test_a_round_that_gave_way_to_the_plan_verifies(books, monkeypatch):
    books.begin("cup", *bots(6), rounds=5)
    for absent in (["t01/x"], []):  # now the best third round would leave two triangles
        books.play_round("cup", absent)
        books.pair("cup")
    assert verify(books) == []

    monkeypatch.setattr(swiss, "_schedules", lambda *_: iter(()))  # a search that finds no plan
    [caveat] = verify(books)
    assert caveat.startswith("that round 3 had to be paired as it was to avoid a later rematch")


def test_no_plan_excuses_a_rematch(books):
    first_round = []
    books.create("cup", *bots(6), rounds=5)
    books.start("cup")
    books.pair("cup", lambda paired: first_round.append(paired) or paired)
    books.play_round("cup")
    books.pair("cup", lambda _: first_round[0])
    with pytest.raises(LogError, match="round 2 doesn't follow the pairing rules"):
        verify(books)


def test_an_act_excuses_an_entrant_only_from_the_next_round(books):
    books.begin("cup", *bots(3), rounds=3)
    books.play_round("cup")
    books.pair("cup", lambda paired: Round(paired.pairs, ()))
    for bot in bots(3):
        books.withdraw("cup", bot)
    with pytest.raises(LogError, match="t01/x has no pairing or bye in round 2"):
        verify(books)


def test_a_withdrawn_entrant_cannot_be_paired(books):
    books.begin("cup", *bots(3), rounds=3)
    books.withdraw("cup", "t02/x")
    books.play_round("cup")
    books.pair("cup")
    byes = books.about("cup", log_sections.header, LogSelection()).byes
    with pytest.raises(LogError, match="t02/x is paired in round 2 without being in it"):
        verify(books, byes=(*byes, replace(byes[0], round=2)))
