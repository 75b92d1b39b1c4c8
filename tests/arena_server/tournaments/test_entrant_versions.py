"""Which version plays, when it is not simply the current one."""

import pytest

from arena.errors import InvalidError, NotAllowedError, NotFoundError, RefusedError
from arena.values import VersionState
from arena_server.store.models import utc_now
from arena_server.tournaments import current_versions, entries, rounds
from tests.arena_server.tournaments.scripted_arena import team_of
from tests.arena_server.uploads.test_deadlines import upload


@pytest.fixture
def arena(scripted):
    """a, b and c have played a cup with their first versions, and uploaded again since."""
    scripted.add_bots("a/x", "b/x", "c/x")
    for bot in ("a/x", "b/x", "c/x"):
        upload(scripted, bot, "first", utc_now())
    scripted.begin("cup", "a/x", "b/x", "c/x", format="round-robin")
    for bot in ("a/x", "b/x", "c/x"):
        upload(scripted, bot, "second", utc_now())
    return scripted


def close_entries(arena, name):
    arena.about(name, entries.close, {}, arena.limits)


@pytest.mark.parametrize(("keep", "number"), [(True, 1), (False, 2)])
def test_a_final_plays_the_versions_that_qualified_if_asked(arena, keep, number):
    arena.create("final", "c/x", qualify_from="cup", qualify_top=2, keep_versions=keep)
    arena.play_out("cup")
    in_time = utc_now()
    arena.start("final")
    upload(arena, "a/x", "second", in_time)
    assert sorted(arena.field("final")) == [f"{team}/x@{number}" for team in "abc"]


def test_a_team_cannot_swap_the_version_that_qualified(arena):
    arena.play_out("cup")
    arena.create("final", qualify_from="cup", qualify_top=2, keep_versions=True)
    arena.add_bots("a/y")
    arena.withdraw("final", "a/x")
    with pytest.raises(RefusedError, match="in the versions that played there"):
        arena.enter("final", "a/y", by=team_of("a/y"))
    arena.enter("final", "a/x", by=team_of("a/x"))
    assert arena.field("final") == ["a/x@1", "b/x@1"]


@pytest.mark.parametrize(("clock", "field"), [("wall", ["a/x", "b/x"]), ("cpu", [])])
def test_a_bot_that_qualified_as_remote_never_plays_a_later_upload(scripted, clock, field):
    scripted.begin("cup", "a/x", "b/x")
    scripted.play_out("cup")
    for bot in ("a/x", "b/x"):
        upload(scripted, bot, "later", utc_now())
    scripted.create("final", qualify_from="cup", qualify_top=2, keep_versions=True, clock=clock)
    scripted.start("final")
    scripted(rounds.confirm_versions, scripted.row("final").id)
    assert scripted.field("final") == field


def test_qualifying_after_entries_closed_does_not_extend_the_deadline(arena):
    arena.create("final", qualify_from="cup", qualify_top=2)
    close_entries(arena, "final")
    upload(arena, "a/x", "too late", utc_now())
    arena.play_out("cup")
    assert arena.field("final") == ["a/x@2", "b/x@2"]


def test_the_version_kept_from_a_ladder_is_its_last(arena):
    arena.create("ladder", "a/x", format="ladder")
    arena.start("ladder")
    upload(arena, "a/x", "third", utc_now())
    arena.about("ladder", current_versions.follow, {}, arena.limits)
    arena.sql("UPDATE tournament SET round = 1, state = 'finished' WHERE name = 'ladder'")
    upload(arena, "a/x", "fourth", utc_now())
    arena.create("final", qualify_from="ladder", qualify_top=2, keep_versions=True)
    assert "a/x@3" in arena.field("final")


def test_keeping_versions_needs_a_qualifier(scripted):
    with pytest.raises(InvalidError, match="needs qualify_from"):
        scripted.create("final", keep_versions=True)


def test_a_named_version_outlasts_uploads_the_teams_reentry_and_the_run(arena):
    arena.create("weekly", "b/x", cron="0 9 * * 1")
    arena.enter("weekly", "A/x@1")
    arena.withdraw("weekly", "a/x")
    arena.enter("weekly", "a/x", by=team_of("a/x"))
    in_time = utc_now()
    arena.start("weekly")
    upload(arena, "a/x", "third", in_time)
    assert arena.field("weekly") == ["b/x@2", "a/x@1"]
    assert arena.field(arena.coming("weekly").name) == ["b/x", "a/x@1"]


def test_the_organiser_can_change_a_version_until_it_has_played(arena):
    arena.play_out("cup")
    arena.create("final", qualify_from="cup", qualify_top=2, keep_versions=True)
    arena.enter("final", "b/x@2")
    arena.withdraw("final", "b/x")
    arena.enter("final", "b/x")
    close_entries(arena, "final")
    arena.enter("final", "a/x@2", "a/x@2")
    assert arena.acts("final") == [("organiser", "late-entry", "a/x@2")]
    arena.start("final")
    arena.pair("final")
    assert arena.field("final") == ["a/x@2", "b/x@1"]
    with pytest.raises(RefusedError, match="as version 1: it has played as a/x@2"):
        arena.enter("final", "a/x@1")


def test_a_version_that_cannot_be_entered_is_refused_with_the_reason(arena):
    upload(arena, "a/x", "broken", utc_now(), VersionState.FAILED)
    arena.create("final")
    for name, error, why in [
        ("a/x@3", RefusedError, "has not passed"),
        ("a/x@9", NotFoundError, "its latest is 3"),
        ("a/x@new", InvalidError, "is no version"),
        ("house/greedy@1", NotFoundError, "never been submitted"),
    ]:
        with pytest.raises(error, match=why):
            arena.enter("final", name)
    with pytest.raises(NotAllowedError, match="arena bot use a/x@1"):
        arena.enter("final", "a/x@1", by=team_of("a/x"))
