"""No team can pass for the arena, the organiser or the house."""

import pytest

from arena.errors import AlreadyExistsError
from arena_server.store import teams
from arena_server.store.models import TeamRow
from arena_server.tournaments import entries

LOOK_ALIKES = [
    *("arena", " ARENA ", "arena.", "a r e n a", "Arèna", "0rganiser", "organizer", "H0USE"),
    "\uff41\uff52\uff45\uff4e\uff41",  # full width
    "\u0430r\u0435n\u0430",  # Cyrillic
    "\u0391R\u0395\u039d\u0391",  # Greek capitals
    "are\u200bna\ufe0f\u3164",  # invisible characters
]


def test_a_name_that_reads_as_one_of_the_arenas_own_is_refused(scripted):
    for name in LOOK_ALIKES:
        with pytest.raises(AlreadyExistsError, match="belongs to the arena"):
            scripted(teams.add, name, 64)
    for name in ("Arena 2", "arena di Verona", "arenas", "mouse", "\u0430\u0440\u0435\u043d\u0430"):
        assert scripted(teams.add, name, 64).token


def test_a_team_that_a_release_named_arena_plays_on_and_its_acts_are_its_own(scripted):
    scripted(lambda session: session.add(TeamRow(name="arena", key="arena", token_hash="0")))
    assert [team.name for team in scripted(teams.add_missing, ["Arena"], 64)] == ["arena"]
    assert scripted(teams.find_ordinary, "arena").name == "arena"
    scripted.begin("cup", "arena/x", "b/x", "c/x", "d/x", rounds=3)

    scripted.withdraw("cup", "arena/x")
    scripted.about("cup", entries.readmit_absentees, scripted.limits)

    assert scripted.acts("cup") == [("team @arena", "withdraw", "arena/x")]
