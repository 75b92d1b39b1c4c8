"""Who may enter, and who stays in."""

import random
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from arena.errors import LimitError, NotAllowedError, NotFoundError, RefusedError
from arena_server.store import results
from arena_server.tournaments import entries, repairs, replays
from tests.arena_server.tournaments.remotes import HOUSE
from tests.arena_server.tournaments.scripted_arena import ORGANISER, team_of

FOUR = ("a/x", "b/x", "c/x", "d/x")


def enter_own(scripted, cup, bot):
    scripted.add_bots(bot)
    scripted.enter(cup, bot, by=team_of(bot))


def test_a_team_has_one_place_which_it_may_swap_and_house_bots_are_exempt(scripted):
    scripted.create("cup", "a/x", *HOUSE)
    with pytest.raises(RefusedError, match=r"a team may enter 1 \(per_team\)"):
        enter_own(scripted, "cup", "a/y")
    scripted.withdraw("cup", "a/x")
    enter_own(scripted, "cup", "a/y")
    assert scripted.field("cup") == [*HOUSE, "a/y"]


def test_bots_are_entered_all_or_none(scripted):
    scripted.create("cup", per_team=2)
    scripted.add_bots("a/x", "a/y", "a/z")
    with pytest.raises(RefusedError, match="a/z can't enter"):
        scripted.enter("cup", "a/x", "a/y", "a/z")
    assert scripted.field("cup") == []


def test_a_team_enters_and_withdraws_only_its_own_bots(scripted):
    scripted.create("cup", "a/x")
    with pytest.raises(NotAllowedError):
        scripted.enter("cup", "house/greedy", by=team_of("a/x"))
    with pytest.raises(NotAllowedError):
        scripted(entries.withdraw, "cup", "a/x", "", team_of("b/x"))


def test_a_team_is_not_pointed_to_another_teams_bot_of_the_same_name(scripted):
    scripted.create("cup", "a/mine", "b/other")
    with pytest.raises(NotFoundError, match=r'"b/mine"\. A bot exists once'):
        scripted.enter("cup", "mine", by=team_of("b/other"))


def test_hosted_only_refuses_a_remote_bot(scripted):
    scripted.create("cup", *HOUSE, hosted_only=True)
    with pytest.raises(RefusedError, match="hosted bots only"):
        enter_own(scripted, "cup", "a/x")


def test_a_full_tournament_names_the_limit(scripted):
    scripted.limits = replace(scripted.limits, entrants=2)
    scripted.create("cup", *HOUSE)
    with pytest.raises(LimitError, match="the limit entrants"):
        enter_own(scripted, "cup", "a/x")


def test_only_invited_teams_enter_by_themselves(scripted):
    scripted.add_bots("a/x", "b/x")
    scripted.create("cup", invite=["a"])
    enter_own(scripted, "cup", "a/x")
    with pytest.raises(RefusedError, match="by invitation"):
        enter_own(scripted, "cup", "b/x")
    scripted(entries.invite, "cup", ["B"])
    enter_own(scripted, "cup", "b/x")
    assert scripted.acts("cup") == [("organiser", "invite", "a"), ("organiser", "invite", "b")]


def test_after_the_closing_time_only_the_organiser_enters_a_bot(scripted):
    scripted.create(
        "cup", closes_at=datetime.now(UTC) - timedelta(seconds=1), timezone="europe/rome"
    )
    with pytest.raises(RefusedError, match=r"entries closed at .* Europe/Rome"):
        enter_own(scripted, "cup", "a/x")
    scripted.enter("cup", "a/x")
    assert scripted.acts("cup") == [("organiser", "late-entry", "a/x")]


@pytest.mark.parametrize(
    ("settings", "why"),
    [({"rounds": 1}, "last round has been paired"), ({"format": "round-robin"}, "is fixed")],
)
def test_a_late_entry_that_could_never_play_is_refused(scripted, settings, why):
    scripted.begin("cup", *FOUR, **settings)
    with pytest.raises(RefusedError, match=why):
        scripted.enter("cup", "house/greedy")
    with pytest.raises(RefusedError, match="entries closed") as refusal:
        enter_own(scripted, "cup", "e/x")
    assert "Ask the organiser" not in str(refusal.value)


def test_not_even_its_own_entrant_enters_a_tournament_that_is_over(scripted):
    scripted.begin("cup", *HOUSE)
    scripted.play_out("cup")
    with pytest.raises(RefusedError, match="it is finished"):
        scripted.enter("cup", HOUSE[0])


@pytest.fixture
def final(scripted):
    """For the top two of a heat, which a, b, c and d will finish in that order."""
    scripted.begin("heat", *FOUR, rounds=3)
    scripted.create("final", qualify_from="HEAT", qualify_top=2)


def test_the_top_of_a_tournament_enters_the_final_when_it_ends(scripted, final):
    with pytest.raises(RefusedError, match='before "heat" is over'):
        scripted.start("final")
    scripted.play_out("heat")
    assert scripted.field("final") == ["a/x", "b/x"]
    with pytest.raises(RefusedError, match='for the top 2 of "heat"'):
        enter_own(scripted, "final", "c/x")


def test_a_team_that_qualified_may_field_another_bot(scripted, final):
    scripted.play_out("heat")
    scripted.withdraw("final", "a/x")
    enter_own(scripted, "final", "a/y")
    scripted.start("final")
    assert scripted.field("final") == ["b/x", "a/y"]


def test_a_bot_disqualified_from_the_heat_loses_its_place_in_the_final(scripted, final):
    scripted.play_out("heat")
    enter_own(scripted, "final", "a/x")
    scripted.enter("final", "house/greedy")
    scripted(repairs.disqualify, "heat", "a/x", "", ORGANISER, scripted.limits)
    assert scripted.field("final") == ["b/x", "house/greedy", "c/x"]


def test_a_replayed_heat_decides_the_final_afresh(scripted):
    scripted.begin("heat", "a/x", "b/x")
    scripted.create("final", qualify_from="heat", qualify_top=1)
    scripted.play_round("heat")
    scripted(replays.replay_round, "heat", "", scripted.limits)
    scripted.play_round("heat", absent=["a/x"])
    assert scripted.field("final") == ["b/x"]


def test_a_final_follows_the_latest_run_of_a_recurring_heat(scripted):
    scripted.create("weekly", "a/x", "b/x", cron="0 9 * * 1")
    scripted.create("final", qualify_from="weekly", qualify_top=1)
    for absent, winner in [([], "a/x"), (["a/x"], "b/x")]:
        scripted.start("weekly")
        scripted.pair("weekly")
        scripted.play_round("weekly", absent)
        assert scripted.field("final") == [winner]


def test_a_qualifying_place_does_not_carry_over_to_the_next_run(scripted):
    scripted.begin("heat", *FOUR, rounds=3)
    scripted.play_out("heat")
    scripted.create("weekly", "house/greedy", cron="0 9 * * 1", qualify_from="heat", qualify_top=2)
    enter_own(scripted, "weekly", "a/y")
    scripted.start("weekly")
    assert scripted.field(scripted.coming("weekly").name) == ["house/greedy"]


def test_absences_must_be_running_to_withdraw_a_bot(scripted):
    scripted.begin("cup", "a/x", "b/x", rounds=5)
    for absent in (["a/x"], [], ["a/x"]):
        scripted.play_round("cup", absent)
        scripted.pair("cup")
    assert scripted.field("cup") == ["a/x", "b/x"]
    scripted.play_round("cup", absent=["a/x"])
    assert scripted.field("cup") == ["b/x"]


def test_replaying_a_round_brings_back_those_withdrawn_for_missing_it(scripted):
    scripted.begin("cup", *FOUR, rounds=3)
    scripted.play_round("cup", absent=["a/x"])
    scripted.pair("cup")
    scripted.withdraw("cup", "d/x")
    scripted.play_round("cup", absent=["a/x"])
    assert scripted.field("cup") == ["b/x", "c/x"]
    scripted(replays.replay_round, "cup", "our network was down", scripted.limits)
    scripted.play_round("cup")
    assert scripted.field("cup") == ["a/x", "b/x", "c/x"]


def test_sixty_over_nine_with_withdrawals_have_no_rematch_and_no_second_bye(scripted):
    chance = random.Random(9)
    scripted.create("cup", *(f"t{number}/x" for number in chance.sample(range(100), 60)), rounds=9)
    scripted.start("cup")
    for _ in range(9):
        scripted.pair("cup")
        scripted.withdraw("cup", chance.choice(scripted.field("cup")))
        scripted.play_round("cup")

    assert scripted.row("cup").state == "finished"
    meetings = Counter(
        frozenset((r.first, r.second)) for r in scripted.about("cup", results.finished)
    )
    assert set(meetings.values()) == {1}
    assert sum(None in pair for pair in meetings) == 4
