"""Who may enter, and who stays in."""

import random
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from arena.errors import LimitError, NotAllowedError, NotFoundError, RefusedError
from arena_server.store import results
from arena_server.tournaments import entries, repairs
from tests.arena_server.tournaments.books import ORGANISER, team_of
from tests.arena_server.tournaments.remotes import HOUSE

FOUR = ("a/x", "b/x", "c/x", "d/x")


def enter_own(books, cup, bot):
    books.add_bots(bot)
    books.enter(cup, bot, by=team_of(bot))


def test_a_team_has_one_place_which_it_may_swap_and_house_bots_are_exempt(books):
    books.create("cup", "a/x", *HOUSE)
    with pytest.raises(RefusedError, match=r"a team may enter 1 \(per_team\)"):
        enter_own(books, "cup", "a/y")
    books.withdraw("cup", "a/x")
    enter_own(books, "cup", "a/y")
    assert books.field("cup") == [*HOUSE, "a/y"]


def test_bots_are_entered_all_or_none(books):
    books.create("cup", per_team=2)
    books.add_bots("a/x", "a/y", "a/z")
    with pytest.raises(RefusedError, match="a/z can't enter"):
        books.enter("cup", "a/x", "a/y", "a/z")
    assert books.field("cup") == []


def test_a_team_enters_and_withdraws_only_its_own_bots(books):
    books.create("cup", "a/x")
    with pytest.raises(NotAllowedError):
        books.enter("cup", "house/greedy", by=team_of("a/x"))
    with pytest.raises(NotAllowedError):
        books(entries.withdraw, "cup", "a/x", "", team_of("b/x"))


def test_a_team_is_not_pointed_to_another_teams_bot_of_the_same_name(books):
    books.create("cup", "a/mine", "b/other")
    with pytest.raises(NotFoundError, match=r'"b/mine"\. A bot exists once'):
        books.enter("cup", "mine", by=team_of("b/other"))


def test_hosted_only_refuses_a_remote_bot(books):
    books.create("cup", *HOUSE, hosted_only=True)
    with pytest.raises(RefusedError, match="hosted bots only"):
        enter_own(books, "cup", "a/x")


def test_a_full_tournament_names_the_limit(books):
    books.limits = replace(books.limits, entrants=2)
    books.create("cup", *HOUSE)
    with pytest.raises(LimitError, match="the limit entrants"):
        enter_own(books, "cup", "a/x")


def test_only_invited_teams_enter_by_themselves(books):
    books.add_bots("a/x", "b/x")
    books.create("cup", invite=["a"])
    enter_own(books, "cup", "a/x")
    with pytest.raises(RefusedError, match="by invitation"):
        enter_own(books, "cup", "b/x")
    books(entries.invite, "cup", ["B"])
    enter_own(books, "cup", "b/x")
    assert books.acts("cup") == [("organiser", "invite", "a"), ("organiser", "invite", "b")]


def test_after_the_closing_time_only_the_organiser_enters_a_bot(books):
    books.create("cup", closes_at=datetime.now(UTC) - timedelta(seconds=1), timezone="europe/rome")
    with pytest.raises(RefusedError, match=r"entries closed at .* Europe/Rome"):
        enter_own(books, "cup", "a/x")
    books.enter("cup", "a/x")
    assert books.acts("cup") == [("organiser", "late-entry", "a/x")]


@pytest.mark.parametrize(
    ("settings", "why"),
    [({"rounds": 1}, "last round has been paired"), ({"format": "round-robin"}, "is fixed")],
)
def test_a_late_entry_that_could_never_play_is_refused(books, settings, why):
    books.begin("cup", *FOUR, **settings)
    with pytest.raises(RefusedError, match=why):
        books.enter("cup", "house/greedy")
    with pytest.raises(RefusedError, match="entries closed") as refusal:
        enter_own(books, "cup", "e/x")
    assert "Ask the organiser" not in str(refusal.value)


def test_not_even_its_own_entrant_enters_a_tournament_that_is_over(books):
    books.begin("cup", *HOUSE)
    books.play_out("cup")
    with pytest.raises(RefusedError, match="it is finished"):
        books.enter("cup", HOUSE[0])


@pytest.fixture
def final(books):
    """For the top two of a heat, which a, b, c and d will finish in that order."""
    books.begin("heat", *FOUR, rounds=3)
    books.create("final", qualify_from="HEAT", qualify_top=2)


def test_the_top_of_a_tournament_enters_the_final_when_it_ends(books, final):
    with pytest.raises(RefusedError, match='before "heat" is over'):
        books.start("final")
    books.play_out("heat")
    assert books.field("final") == ["a/x", "b/x"]
    with pytest.raises(RefusedError, match='for the top 2 of "heat"'):
        enter_own(books, "final", "c/x")


def test_a_team_that_qualified_may_field_another_bot(books, final):
    books.play_out("heat")
    books.withdraw("final", "a/x")
    enter_own(books, "final", "a/y")
    books.start("final")
    assert books.field("final") == ["b/x", "a/y"]


def test_a_bot_disqualified_from_the_heat_loses_its_place_in_the_final(books, final):
    books.play_out("heat")
    enter_own(books, "final", "a/x")
    books.enter("final", "house/greedy")
    books(repairs.disqualify, "heat", "a/x", "", ORGANISER, books.limits)
    assert books.field("final") == ["b/x", "house/greedy", "c/x"]


def test_a_replayed_heat_decides_the_final_afresh(books):
    books.begin("heat", "a/x", "b/x")
    books.create("final", qualify_from="heat", qualify_top=1)
    books.play_round("heat")
    books(repairs.replay_round, "heat", "", books.limits)
    books.play_round("heat", absent=["a/x"])
    assert books.field("final") == ["b/x"]


def test_a_final_follows_the_latest_run_of_a_recurring_heat(books):
    books.create("weekly", "a/x", "b/x", cron="0 9 * * 1")
    books.create("final", qualify_from="weekly", qualify_top=1)
    for absent, winner in [([], "a/x"), (["a/x"], "b/x")]:
        books.start("weekly")
        books.pair("weekly")
        books.play_round("weekly", absent)
        assert books.field("final") == [winner]


def test_a_qualifying_place_does_not_carry_over_to_the_next_run(books):
    books.begin("heat", *FOUR, rounds=3)
    books.play_out("heat")
    books.create("weekly", "house/greedy", cron="0 9 * * 1", qualify_from="heat", qualify_top=2)
    enter_own(books, "weekly", "a/y")
    books.start("weekly")
    assert books.field(books.coming("weekly").name) == ["house/greedy"]


def test_absences_must_be_running_to_withdraw_a_bot(books):
    books.begin("cup", "a/x", "b/x", rounds=5)
    for absent in (["a/x"], [], ["a/x"]):
        books.play_round("cup", absent)
        books.pair("cup")
    assert books.field("cup") == ["a/x", "b/x"]
    books.play_round("cup", absent=["a/x"])
    assert books.field("cup") == ["b/x"]


def test_replaying_a_round_brings_back_those_withdrawn_for_missing_it(books):
    books.begin("cup", *FOUR, rounds=3)
    books.play_round("cup", absent=["a/x"])
    books.pair("cup")
    books.withdraw("cup", "d/x")
    books.play_round("cup", absent=["a/x"])
    assert books.field("cup") == ["b/x", "c/x"]
    books(repairs.replay_round, "cup", "our network was down", books.limits)
    books.play_round("cup")
    assert books.field("cup") == ["a/x", "b/x", "c/x"]


def test_sixty_over_nine_with_withdrawals_have_no_rematch_and_no_second_bye(books):
    chance = random.Random(9)
    books.create("cup", *(f"t{number}/x" for number in chance.sample(range(100), 60)), rounds=9)
    books.start("cup")
    for _ in range(9):
        books.pair("cup")
        books.withdraw("cup", chance.choice(books.field("cup")))
        books.play_round("cup")

    assert books.row("cup").state == "finished"
    tables = Counter(frozenset((r.first, r.second)) for r in books.about("cup", results.finished))
    assert set(tables.values()) == {1}
    assert sum(None in table for table in tables) == 4
