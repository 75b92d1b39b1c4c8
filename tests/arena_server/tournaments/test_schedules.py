"""Recurring events, on a clock that the tests set."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from arena.errors import AlreadyExistsError, InvalidError, RefusedError
from arena_server.results import overview
from arena_server.tournaments import entries, lifecycle, repairs
from tests.arena_server.tournaments.remotes import HOUSE
from tests.arena_server.tournaments.scripted_arena import team_of

NIGHTLY = {"cron": "30 2 * * *", "timezone": "Europe/Rome"}


class Calendar:
    def __init__(self, scripted):
        self.scripted = scripted
        self.now = datetime(2030, 6, 1, 12, tzinfo=UTC)

    def go_to(self, *moment, online=()):
        """Does what the director of the coming run would do at this time, in UTC."""
        self.now = datetime(*moment, tzinfo=UTC)
        coming = self.scripted.coming("nightly").id
        self.scripted(
            lifecycle.apply_schedule, coming, dict.fromkeys(online, 1), self.scripted.limits
        )

    def runs(self):
        return self.scripted(overview.page, False, None, "", ["swiss"])[0][::-1]

    def states(self):
        return [(run.name.removeprefix("nightly-"), run.state) for run in self.runs()]


@pytest.fixture
def calendar(scripted, monkeypatch):
    calendar = Calendar(scripted)
    for module in (lifecycle, entries):
        monkeypatch.setattr(module, "utc_now", lambda: calendar.now)
    return calendar


@pytest.mark.parametrize(
    ("month", "day", "local_times"),
    [(3, 30, ["30 02:30", "31 03:00", "01 02:30"]), (10, 26, ["26 02:30", "27 02:30", "28 02:30"])],
)
def test_half_past_two_in_rome_fires_once_when_the_clocks_change(
    scripted, calendar, month, day, local_times
):
    calendar.now = midnight = datetime(2030, month, day, tzinfo=UTC)
    scripted.create("nightly", **NIGHTLY)
    for days in range(3):
        for minutes in range(0, 240, 10):
            calendar.go_to(*(midnight + timedelta(days, minutes=minutes)).timetuple()[:5])
    fired = [run.ended_at.astimezone(ZoneInfo("Europe/Rome")) for run in calendar.runs()[:-1]]
    assert [f"{moment:%d %H:%M}" for moment in fired] == local_times


def test_each_run_has_its_own_name_and_secret_and_keeps_the_entries(scripted, calendar):
    scripted.create("nightly", *HOUSE, **NIGHTLY)
    calendar.go_to(2030, 6, 2, 0, 29)
    assert calendar.states() == [("20300602-0230", "open")]
    calendar.go_to(2030, 6, 2, 0, 30)
    assert calendar.states() == [("20300602-0230", "running"), ("20300603-0230", "open")]
    first, second = calendar.runs()
    assert first.commitment != second.commitment
    assert scripted.field(second.name) == list(HOUSE)
    assert scripted.row("nightly").name == first.name
    with pytest.raises(AlreadyExistsError):
        scripted.create("Nightly")


def test_missed_runs_become_one(scripted, calendar):
    scripted.create("nightly", *HOUSE, **NIGHTLY)
    calendar.go_to(2030, 6, 9, 12)
    calendar.go_to(2030, 6, 9, 13)
    assert calendar.states() == [("20300602-0230", "running"), ("20300610-0230", "open")]


def test_a_run_is_skipped_while_the_one_before_is_going(scripted, calendar):
    scripted.create("nightly", *HOUSE, **NIGHTLY)
    calendar.go_to(2030, 6, 2, 0, 30)
    calendar.go_to(2030, 6, 3, 0, 30)
    assert calendar.runs()[1].reason == 'skipped, as "nightly-20300602-0230" was still going'
    scripted.pair("nightly")
    scripted.play_out("nightly")
    calendar.go_to(2030, 6, 4, 0, 30)
    assert [run.state for run in calendar.runs()] == ["finished", "cancelled", "running", "open"]


def test_too_few_entrants_cancels_one_run_and_not_the_event(scripted, calendar):
    scripted.create("nightly", "a/x", **NIGHTLY)
    calendar.go_to(2030, 6, 2, 0, 30)
    cancelled, coming = calendar.runs()
    assert cancelled.reason == "too few entrants: it takes two, and it has 1"
    assert (coming.state, coming.entrants) == ("open", 1)


def test_auto_enter_takes_each_teams_newest_connected_bot_for_one_run(scripted, calendar):
    scripted.add_bots("a/old", "a/new", "b/x", "offline/x", "disabled/x")
    scripted.create("nightly", "declined/x", auto_enter=True, **NIGHTLY)
    scripted.withdraw("nightly", "declined/x")
    scripted(repairs.set_team_disabled, "disabled", True, "")
    calendar.go_to(2030, 6, 2, 0, 30, online=["a/old", "a/new", "b/x", "disabled/x", "declined/x"])
    assert sorted(scripted.field("nightly")) == ["a/new", "b/x"]
    assert calendar.runs()[-1].entrants == 0


def test_entries_close_before_each_run(scripted, calendar):
    scripted.add_bots("a/x")
    scripted.create("nightly", *HOUSE, close_before_s=1800, **NIGHTLY)
    calendar.go_to(2030, 6, 2, 0, 0)
    with pytest.raises(RefusedError, match="entries closed at 2030-06-02 02:00 Europe/Rome"):
        scripted.enter("nightly", "a/x", by=team_of("a/x"))
    calendar.go_to(2030, 6, 2, 0, 30)
    scripted.enter("nightly", "a/x", by=team_of("a/x"))
    assert [run.entrants for run in calendar.runs()] == [2, 3]


def test_cancelling_a_run_keeps_its_event_and_cancelling_the_event_ends_it(scripted, calendar):
    scripted.create("nightly", **NIGHTLY)
    scripted(repairs.cancel, "nightly-20300602-0230", "", scripted.limits)
    scripted(repairs.cancel, "nightly", "", scripted.limits)
    assert calendar.states() == [("20300602-0230", "cancelled"), ("20300603-0230", "cancelled")]


def test_settings_that_make_no_sense_are_refused_with_the_cause(scripted, calendar):
    soon, later = calendar.now + timedelta(1), calendar.now + timedelta(2)
    for settings, cause in [
        ({"cron": "30 2 * *"}, "five fields"),
        ({"cron": "61 2 * * *"}, "minute"),
        ({"cron": "0 0 30 2 *"}, "can't use the cron"),
        ({"timezone": "Europe/Roma"}, 'Did you mean "Europe/Rome"'),
        ({"starts_at": soon, **NIGHTLY}, "not both"),
        ({"starts_at": calendar.now - timedelta(1)}, "starts_at has passed"),
        ({"starts_at": soon, "closes_at": later}, "can't close after the start"),
        ({"close_before_s": 60}, "needs starts_at or cron"),
        ({"starts_at": soon, "close_before_s": 90_000}, "entries would have closed"),
        ({"boards": 0}, "boards must be from 1"),
        ({"format": "round-robin", "rounds": 3}, "Leave out rounds"),
        ({"qualify_top": 3}, "go together"),
    ]:
        with pytest.raises(InvalidError, match=cause):
            scripted.create("cup", **settings)
