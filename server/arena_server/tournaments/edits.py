"""Changing a tournament's settings. `edit` runs in one transaction, and leaves a record."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from sqlmodel import Session

from arena.errors import InvalidError, RefusedError
from arena.plain import to_plain
from arena.settings import ALTERNATIVES, FIELDS, make_settings
from arena.values import CONTEST_FORMATS, BotKind, ClockKind, Pool, Settings, TournamentState
from arena_core.base.limits import Limits
from arena_core.base.names import ORGANISER_TEAM
from arena_core.base.phrases import command, local_time
from arena_core.formats.registry import FORMATS
from arena_server.store import bots, tournaments, versions
from arena_server.store.models import BotRow, TournamentRow, utc_now
from arena_server.store.ratings import pool_key
from arena_server.tournaments import entrant_versions, entries, lifecycle
from arena_server.tournaments.admission import EntrantList
from arena_server.tournaments.settings import checked

_AFTER_THE_START = ("pause_s", "ends_at", "timezone")
_QUALIFYING = {"qualify_from", "qualify_top", "keep_versions"}


def edit(
    session: Session,
    name: str,
    changes: Mapping[str, Any],
    invite: Sequence[str],
    reason: str,
    limits: Limits,
    by: str = ORGANISER_TEAM,
) -> int:
    """`changes` has settings and rule switches, by name."""
    row, now = tournaments.find(session, name, coming=True), utc_now()
    old = row.settings
    if TournamentState(row.state).over or (row.round and old.ends_at and old.ends_at <= now):
        raise RefusedError(f'"{row.name}" is over, so its settings can\'t change.')
    new = _merged(old, changes)
    if invite and new.qualify_from is None:
        new = replace(new, invite_only=True)
    _check_allowed(row, new)
    new = checked(new, now, kept=set(FIELDS) - set(_changed(old, new)))
    new = lifecycle.with_proper_names(session, new)
    if changed := _changed(old, new):
        row.settings_json = to_plain(new)
        if row.state == TournamentState.OPEN:
            _follow_before_the_start(session, row, old, changed, limits)
        elif row.next_round_at:
            row.next_round_at += timedelta(seconds=new.pause_s - old.pause_s)
        said = (f"{n}: {_shown(old, n)} to {_shown(new, n)}" for n in changed)
        tournaments.record_act(session, row, by, "edit", "; ".join(said), reason)
    if invite:
        entries.invite(session, row.name, invite, by)
    return row.id


def _merged(old: Settings, changes: Mapping[str, Any]) -> Settings:
    """What a change makes meaningless goes back to its default."""
    format = make_settings(old, **changes).format
    displaced = {name for names in ALTERNATIVES if any(map(changes.get, names)) for name in names}
    if format is not old.format:
        displaced |= {*FORMATS[old.format].own_settings, *FORMATS[format].refused_settings}
    defaults = {name: getattr(Settings(), name) for name in displaced}
    return make_settings(old, **defaults | dict(changes))


def _changed(old: Settings, new: Settings) -> list[str]:
    return [name for name in FIELDS if getattr(old, name) != getattr(new, name)]


def _shown(settings: Settings, name: str) -> str:
    if isinstance(value := getattr(settings, name), datetime):
        return local_time(value, settings.timezone)
    if isinstance(value, bool):
        return "on" if value else "off"
    return "unset" if value is None else str(value)


def _check_allowed(row: TournamentRow, new: Settings) -> None:
    fixed = [name for name in _changed(row.settings, new) if name not in _AFTER_THE_START]
    if fixed and row.state != TournamentState.OPEN:
        raise RefusedError(
            f'"{row.name}" has started, so {", ".join(fixed)} can\'t change. '
            f"These still can: {', '.join(_AFTER_THE_START)}."
        )
    if new.format not in CONTEST_FORMATS:
        raise RefusedError("a grading's settings are given when it starts, with: arena grade")


def _check_qualifier(session: Session, row: TournamentRow) -> None:
    seen, source = {row.event or row.name}, row
    while name := source.settings.qualify_from:
        source = tournaments.find(session, name)
        if (source.event or source.name) in seen:
            # A run may take its entrants from the event's run before it.
            if source.event is None or source.id == row.id:
                raise InvalidError(f'"{row.name}" would wait for itself. Name another qualifier.')
            return
        seen.add(source.event or source.name)


def _follow_before_the_start(
    session: Session, row: TournamentRow, old: Settings, changed: Collection[str], limits: Limits
) -> None:
    new, closing = row.settings, row.closes_at or row.starts_at
    row.pool, row.reason = pool_key(Pool(new.rules, new.partner)), ""
    if new.cron is None:
        row.starts_at = new.starts_at
        lifecycle.unschedule_run(session, row)
    elif {"cron", "timezone"} & {*changed}:
        lifecycle.reschedule_run(session, row, limits)
    _check_qualifier(session, row)
    row.closes_at = lifecycle.closing_time(new, row.starts_at)
    requalify = bool(_QUALIFYING & {*changed})
    field_changed = requalify or {"auto_enter", "format"} & {*changed}
    if field_changed or closing != (row.closes_at or row.starts_at):
        _reopen(session, row, old, requalify, limits)
    _check_field(session, row)


def _reopen(
    session: Session, row: TournamentRow, old: Settings, requalify: bool, limits: Limits
) -> None:
    """Undoes the closing of entries. The director closes them again, at once if they are due."""
    row.entries_closed = False
    was, play = FORMATS[old.format].continuous, FORMATS[row.settings.format].continuous
    for entrant in tournaments.active(session, row):
        bot = session.get_one(BotRow, entrant.bot_id)
        automatic = requalify or entries.is_open_to(session, row, bot)
        old_anchor = was and not play and bot.name == was.anchor
        if old_anchor or (automatic and not entrant.standing_entry):
            session.delete(entrant)
            continue
        if play:
            entrant.named_version = None
        entrant_versions.pin_anew(session, row, entrant)
    if play:
        EntrantList(session, row, limits).admit(bots.find(session, play.anchor), asked_for=True)
    if row.event is None:
        entries.admit_qualifiers(session, row, limits)


def _check_field(session: Session, row: TournamentRow) -> None:
    """Nobody is put out by an edit: who goes is for the organiser to say."""
    settings, by_team = row.settings, Counter[int]()
    hosted_only = settings.hosted_only or settings.clock is ClockKind.CPU
    for entrant in tournaments.active(session, row):
        bot = session.get_one(BotRow, entrant.bot_id)
        by_team[bot.team_id] += bot.kind != BotKind.HOUSE
        if hosted_only and bot.kind == BotKind.REMOTE and not versions.has_pending(session, bot):
            why = "it is a remote bot"
        elif by_team[bot.team_id] > settings.per_team:
            why = f"a team could enter only {settings.per_team}"
        else:
            continue
        raise RefusedError(
            f'{bot.name} could not stay in "{row.name}": {why}. '
            f"First run: {command('tournament', 'withdraw', row.name, bot.name)}"
        )
