"""Changing a tournament's settings."""

from datetime import timedelta

import pytest

from arena.errors import InvalidError, RefusedError
from arena_server.store.models import utc_now
from arena_server.tournaments import edits, lifecycle
from tests.arena_server.tournaments.remotes import HOUSE
from tests.arena_server.tournaments.scripted_arena import team_of
from tests.arena_server.uploads.test_deadlines import upload


def edit(arena, name="cup", **changes):
    arena(edits.edit, name, changes, (), "", arena.limits)
    return arena.coming(name)


def test_an_edit_changes_only_what_it_names_and_is_recorded(scripted):
    scripted.create("cup", *HOUSE, rules="traditional", rounds=3, move_ms=50)
    before, row = scripted.row("cup"), edit(scripted, target=21, format="ladder")
    settings = row.settings
    assert (settings.move_ms, settings.rounds, settings.rules.target) == (50, None, 21)
    assert settings.rules.hand_size == before.settings.rules.hand_size
    assert (row.secret, row.pool != before.pool) == (before.secret, True)
    edit(scripted, target=21)
    [(by, kind, subject)] = scripted.acts("cup")
    assert (by, kind) == ("organiser", "edit")
    assert subject.startswith("format: swiss to ladder; rounds: 3 to unset; rules: ")


def test_a_later_deadline_opens_entries_again(scripted):
    scripted.add_bots("a/x", "b/x", "c/x")
    for bot in ("a/x", "b/x"):
        upload(scripted, bot, "first", utc_now())
    scripted.create("cup", "a/x", auto_enter=True, closes_at=utc_now())
    scripted(lifecycle.apply_schedule, scripted.row("cup").id, {}, scripted.limits)
    upload(scripted, "a/x", "second", utc_now())
    upload(scripted, "b/y", "second", utc_now())
    edit(scripted, boards=2)
    assert scripted.field("cup") == ["a/x@1", "b/x@1"]

    edit(scripted, closes_at=utc_now() + timedelta(days=1))
    scripted.enter("cup", "c/x", by=team_of("c/x"))
    scripted.start("cup")
    assert scripted.field("cup") == ["a/x@2", "c/x", "b/y@1"]


def test_an_edit_that_makes_no_sense_or_is_unfair_changes_nothing(scripted):
    scripted.create("cup", "a/x", "a/y", per_team=2)
    scripted.create("final", qualify_from="cup", qualify_top=2)
    before = scripted.dump()
    for error, said, changes in [
        (RefusedError, "a/x could not stay.*remote", {"hosted_only": True}),
        (RefusedError, "a/y could not stay.*only 1", {"per_team": 1}),
        (InvalidError, "closes_at has passed", {"closes_at": utc_now() - timedelta(hours=1)}),
        (InvalidError, "wait for itself", {"qualify_from": "final", "qualify_top": 2}),
    ]:
        with pytest.raises(error, match=said):
            edit(scripted, **changes)
    assert scripted.dump() == before
    scripted.start("cup")
    with pytest.raises(RefusedError, match="has started, so boards can't change"):
        edit(scripted, boards=2, pause_s=5)
    assert edit(scripted, pause_s=5).settings.pause_s == 5


def test_an_events_coming_run_moves_with_its_schedule(scripted):
    scripted.create("nightly", *HOUSE, cron="30 2 * * *", close_before_s=60)
    scripted.create("final", qualify_from=scripted.coming("nightly").name, qualify_top=2)
    row = edit(scripted, "nightly", cron="15 4 * * *")
    assert scripted.row("final").settings.qualify_from == row.name
    assert (row.name[-5:], f"{row.closes_at:%H:%M}") == ("-0415", "04:14")
    assert scripted.field(row.name) == list(HOUSE)


def test_a_schedule_can_be_added_and_removed(scripted):
    scripted.create("cup", *HOUSE)
    scripted.create("final", qualify_from="cup", qualify_top=2)
    created, run = scripted.row("cup"), edit(scripted, cron="30 2 * * *")
    assert (run.id, run.event, run.name[-5:]) == (created.id, "cup", "-0230")
    single = edit(scripted, cron=None)
    assert (single.id, single.event, single.name, single.starts_at) == (run.id, None, "cup", None)
    assert scripted.row("final").settings.qualify_from == "cup"

    edit(scripted, cron="30 2 * * *")
    scripted.start("cup")
    scripted.pair("cup")
    scripted.play_out("cup")
    last = edit(scripted, cron=None)
    scripted.start("cup")
    assert (last.id != run.id, scripted.coming("cup").id) == (True, last.id)
