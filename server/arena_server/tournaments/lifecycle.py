"""Creating, starting and ending tournaments. Each public function runs in one transaction."""

import itertools
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlmodel import Session, col, select

from arena.errors import AlreadyExistsError, InvalidError, RefusedError
from arena.plain import to_plain
from arena.values import CONTEST_FORMATS, Pool, Settings, TournamentState
from arena_core.base.limits import Limits
from arena_core.base.names import ORGANISER_TEAM, checked_name, name_key
from arena_core.base.phrases import command
from arena_core.formats.registry import FORMATS, is_continuous
from arena_server.store import arena_acts, bots, embargoes, tournaments
from arena_server.store.models import TournamentRow, utc_now
from arena_server.store.ratings import pool_key
from arena_server.tournaments import entrant_versions, entries, schedule
from arena_server.tournaments.admission import EntrantList
from arena_server.tournaments.settings import checked

_RUN_SUFFIX_CHARS = 16


def create(
    session: Session,
    name: str,
    settings: Settings,
    invite: Sequence[str],
    limits: Limits,
    by: str = ORGANISER_TEAM,
) -> int:
    if settings.format not in CONTEST_FORMATS:
        raise InvalidError("a grading needs no creating. Start one with: arena grade")
    now = utc_now()
    settings = with_proper_names(session, checked(settings, now))
    settings = replace(settings, invite_only=settings.invite_only or bool(invite))
    if settings.cron is None:
        name = checked_name(name, "tournament", limits.name_length)
    else:
        name = _checked_event_name(name, limits)
    check_free(session, name)
    arena_acts.record(session, "create", name, by=by)

    if settings.cron is None:
        row = add(session, name, settings, settings.starts_at)
    else:
        row = _add_run(session, name, settings, after=now)
    if play := FORMATS[settings.format].continuous:
        EntrantList(session, row, limits).admit(bots.find(session, play.anchor), asked_for=True)
    if invite:
        entries.invite(session, row.name, invite, by)
    if settings.cron is None:
        entries.admit_qualifiers(session, row, limits)
    return row.id


def add(
    session: Session, name: str, settings: Settings, starts_at: datetime | None
) -> TournamentRow:
    row = TournamentRow(
        id=tournaments.next_id(session),
        name=name,
        key=name_key(name),
        settings_json=to_plain(settings),
        pool=pool_key(Pool(settings.rules, settings.partner)),
        state=TournamentState.OPEN,
        secret=secrets.token_bytes(32),
        starts_at=starts_at,
        closes_at=closing_time(settings, starts_at),
    )
    session.add(row)
    session.flush()
    return row


def check_free(session: Session, name: str) -> None:
    if tournaments.is_taken(session, name):
        raise AlreadyExistsError(f'there is already a tournament "{name}". Choose another name.')


def closing_time(settings: Settings, starts_at: datetime | None) -> datetime | None:
    if starts_at and settings.close_before_s is not None:
        return starts_at - timedelta(seconds=settings.close_before_s)
    return settings.closes_at


def free_name(session: Session, name: str) -> str:
    numbered = (f"{name}-{number}" for number in itertools.count(2))
    return next(
        n for n in itertools.chain([name], numbered) if not tournaments.is_taken(session, n)
    )


def start(session: Session, name: str, online: Mapping[str, int], limits: Limits) -> int:
    """The organiser starts a tournament. A refusal leaves it open."""
    row = tournaments.find(session, name, coming=True)
    if TournamentState(row.state).over:
        raise RefusedError(f'"{row.name}" is {row.state}. Create another tournament.')
    if row.state == TournamentState.OPEN:
        if other := entries.awaited_qualifier(session, row) or _run_under_way(session, row):
            raise RefusedError(f'"{row.name}" can\'t start before "{other.name}" is over.')
        if why := _begin(session, row, online, limits):
            fix = f"Enter bots with: {command('tournament', 'enter', row.name)} BOT…"
            if len(tournaments.active(session, row)) >= 2:
                fix = "Withdraw some, or create a tournament that has room for them."
            raise RefusedError(f'"{row.name}" can\'t start: {why}.\n{fix}')
        schedule_next(session, row, limits)
    return row.id


def apply_schedule(
    session: Session,
    tournament_id: int,
    online: Mapping[str, int],
    limits: Limits,
    arriving: bool = False,
) -> None:
    """Closes entries, and starts or cancels the tournament, if the time for that has come.

    `arriving` says that an upload which came in time has yet to be stored.
    """
    row, now = tournaments.get(session, tournament_id), utc_now()
    if row.state != TournamentState.OPEN:
        return
    if row.closes_at and row.closes_at <= now:
        entries.close(session, row, online, limits)
    if row.starts_at is None or row.starts_at > now:
        return
    if source := entries.awaited_qualifier(session, row):
        row.reason = f'waiting for "{source.name}" to end'
        return
    if earlier := _run_under_way(session, row):
        end(row, TournamentState.CANCELLED, f'skipped, as "{earlier.name}" was still going')
    elif why := _begin(session, row, online, limits):
        if row.settings.auto_enter and (arriving or entrant_versions.awaits_trials(session, row)):
            row.reason = entrant_versions.AWAITING_UPLOADS  # which may yet make up the field
            return
        end(row, TournamentState.CANCELLED, why)
    schedule_next(session, row, limits)


def end(row: TournamentRow, state: TournamentState, reason: str = "") -> None:
    row.state, row.reason, row.ended_at = state, reason, utc_now()


def finish(session: Session, row: TournamentRow, limits: Limits, reason: str = "") -> None:
    """Ends a tournament that was played out, and enters those who have qualified by it."""
    if embargoes.on(session, row):
        return  # until its last tie is revealed
    end(row, TournamentState.FINISHED, reason)
    update_qualifiers(session, row, limits)


def update_qualifiers(session: Session, row: TournamentRow, limits: Limits) -> None:
    """Updates the open tournaments that take their entrants from this finished one."""
    coming = select(TournamentRow).where(TournamentRow.state == TournamentState.OPEN)
    names = (row.name, row.event or row.name)
    for other in session.exec(coming).all():
        if other.event is None and other.settings.qualify_from in names:
            entries.admit_qualifiers(session, other, limits)


def schedule_next(session: Session, row: TournamentRow, limits: Limits) -> None:
    """Adds an event's next run, once this one is no longer the coming one.

    Counting from now makes one run of all those that were missed while the server was down.
    """
    if row.event is not None and row.starts_at is not None and row.settings.cron is not None:
        following = _add_run(session, row.event, row.settings, max(row.starts_at, utc_now()))
        entries.carry_over(session, row, following, limits)


def reschedule_run(session: Session, row: TournamentRow, limits: Limits) -> None:
    """Moves a coming run to the next time that its settings give, and names it for that.

    A tournament that had no schedule becomes the first run of an event, which takes its name.
    """
    settings = row.settings
    assert settings.cron is not None
    if row.event is None:
        row.event, row.event_key = _checked_event_name(row.name, limits), row.key
    row.starts_at = schedule.next_run(settings.cron, settings.timezone, utc_now())
    if (name := schedule.run_name(row.event, row.starts_at, settings.timezone)) != row.name:
        _rename(session, row, free_name(session, name))


def unschedule_run(session: Session, row: TournamentRow) -> None:
    """An event's only run takes the event's name. After other runs, it stays as the last one."""
    runs = select(TournamentRow.id).where(TournamentRow.event_key == row.event_key)
    if row.event is not None and session.exec(runs.limit(2)).all() == [row.id]:
        _rename(session, row, row.event)
        row.event = row.event_key = None


def with_qualifiers(session: Session) -> list[tuple[TournamentRow, str]]:
    """Each tournament that takes its entrants from another, and that one's name."""
    rows = select(TournamentRow).where(
        col(TournamentRow.challenger_id).is_(None), TournamentRow.state != TournamentState.CANCELLED
    )
    return [(row, name) for row in session.exec(rows) if (name := row.settings.qualify_from)]


def _rename(session: Session, row: TournamentRow, name: str) -> None:
    for other, qualifier in with_qualifiers(session):
        if qualifier == row.name and qualifier != row.event:
            other.settings_json = to_plain(replace(other.settings, qualify_from=name))
    row.name, row.key = name, name_key(name)


def _checked_event_name(name: str, limits: Limits) -> str:
    return checked_name(name, "recurring event", limits.name_length - _RUN_SUFFIX_CHARS)


def _begin(
    session: Session, row: TournamentRow, online: Mapping[str, int], limits: Limits
) -> str | None:
    """Starts the tournament, or returns why it can't be started."""
    entries.admit_qualifiers(session, row, limits)
    entries.close(session, row, online, limits)
    if (field := len(tournaments.active(session, row))) < 2 and not is_continuous(row.settings):
        return f"too few entrants: it takes two, and it has {field}"
    if why := FORMATS[row.settings.format].start_refusal(row.settings, field):
        return why
    row.state, row.reason, row.started_at = TournamentState.RUNNING, "", utc_now()
    return None


def _run_under_way(session: Session, row: TournamentRow) -> TournamentRow | None:
    """An earlier run of the same event that has started and not ended."""
    if row.event_key is None:
        return None
    under_way = col(TournamentRow.state).in_([TournamentState.RUNNING, TournamentState.PAUSED])
    runs = select(TournamentRow).where(TournamentRow.event_key == row.event_key)
    return session.exec(runs.where(under_way)).first()


def _add_run(session: Session, event: str, settings: Settings, after: datetime) -> TournamentRow:
    assert settings.cron is not None
    starts_at = schedule.next_run(settings.cron, settings.timezone, after)
    name = free_name(session, schedule.run_name(event, starts_at, settings.timezone))
    row = add(session, name, settings, starts_at)
    row.event, row.event_key = event, name_key(event)
    return row


def with_proper_names(session: Session, settings: Settings) -> Settings:
    if (name := settings.partner) is not None:
        settings = replace(settings, partner=bots.find_partner(session, name))
    if (name := settings.qualify_from) is not None:
        source = tournaments.find(session, name)
        if source.private:
            raise InvalidError(f'"{source.name}" is private practice, so none can qualify from it.')
        by_event = source.event is not None and source.event_key == name_key(name)
        settings = replace(settings, qualify_from=source.event if by_event else source.name)
    return settings
