"""Deleting teams, bots and tournaments. Each public function runs in one transaction.

What others' results refer to is never deleted: a team or a bot is then retired, and keeps its name.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, or_, select

from arena.errors import InvalidError, RefusedError
from arena.values import BotKind, Caller, EntrantStatus, Removal, TournamentState, VersionState
from arena_core.base.limits import Limits
from arena_core.base.names import ORGANISER_TEAM, name_key
from arena_core.base.phrases import command
from arena_server.store import arena_acts, bots, embargoes, results, teams, tournaments, versions
from arena_server.store.cascade import delete_rows
from arena_server.store.models import (
    BotRow,
    DeletedTournamentRow,
    EntrantRow,
    MatchRow,
    OutputRow,
    PairingRow,
    TeamRow,
    TournamentRow,
    VersionRow,
    utc_now,
)
from arena_server.tournaments import entries, lifecycle

# SQLite gives a deleted job's id to the next job, so no worker may still be playing the old one.
STOPPING_TIME = timedelta(minutes=1)


class Deletion(NamedTuple):
    removal: Removal
    """Of what is in the database."""
    bundles: Collection[str] = ()
    """The hashes that no version has any longer, whose files can go."""


def delete_team(session: Session, name: str, dry_run: bool) -> Deletion:
    team = teams.find_ordinary(session, name)
    own = session.exec(select(BotRow).where(BotRow.team_id == team.id)).all()
    removal, bundles = _delete_bots(session, own, "its team was retired", dry_run)
    if removal.retired:
        if not dry_run:
            team.token_hash, team.disabled, team.roster_json = None, True, None
            arena_acts.record(session, "retire-team", team.name)
        return Deletion(replace(removal, retired=(team.name, *removal.retired)), bundles)
    if not dry_run:
        arena_acts.record(session, "delete-team", team.name)
        delete_rows(session, TeamRow, col(TeamRow.id) == team.id)
    return Deletion(replace(removal, deleted=(team.name, *removal.deleted)), bundles)


def delete_bot(session: Session, name: str, caller: Caller, dry_run: bool) -> Deletion:
    if "@" in name:
        raise InvalidError("a bot goes with all its versions. Leave out the @ and the number.")
    bot = bots.find(session, name, caller)
    if bot.kind == BotKind.HOUSE:
        raise RefusedError(f"{bot.name} is built in, and can't be deleted.")
    return _delete_bots(session, [bot], "it was retired", dry_run)


def delete_tournament(session: Session, name: str, limits: Limits, dry_run: bool) -> Removal:
    runs = select(TournamentRow).where(TournamentRow.event_key == name_key(name))
    whole_event = session.exec(runs.order_by(col(TournamentRow.id))).all()
    rows = whole_event or [tournaments.find(session, name)]
    for row in rows:
        _check_deletable(session, row)
    _check_none_qualifies_from(session, rows, whole_event=bool(whole_event))
    if not (dry_run or whole_event) and rows[0].state == TournamentState.OPEN:
        lifecycle.schedule_next(session, rows[0], limits)  # one run goes, and not its event
    for row in () if dry_run else rows:
        arena_acts.record(session, "delete", row.name)
    return delete_tournaments(session, [row.id for row in rows], dry_run)


def delete_tournaments(session: Session, ids: Collection[int], dry_run: bool) -> Removal:
    """With no check. It leaves a record of each, which keeps its id from being used again."""
    rows = session.exec(select(TournamentRow).where(col(TournamentRow.id).in_(ids))).all()
    played = select(func.count(), func.coalesce(func.sum(func.length(MatchRow.packed)), 0))
    played = played.select_from(MatchRow).join(PairingRow)
    matches, size = session.exec(played.where(col(PairingRow.tournament_id).in_(ids))).one()
    printed = delete_output(session, col(EntrantRow.tournament_id).in_(ids), dry_run)
    if not dry_run:
        for row in rows:
            practice = row.challenger_id is not None
            session.add(DeletedTournamentRow(id=row.id, name=row.name, practice=practice))
        delete_rows(session, TournamentRow, col(TournamentRow.id).in_(ids))
    return printed + Removal(deleted=tuple(row.name for row in rows), matches=matches, size=size)


def delete_output(session: Session, of_entrants: ColumnElement[bool], dry_run: bool) -> Removal:
    theirs = col(OutputRow.entrant_id).in_(select(EntrantRow.id).where(of_entrants))
    totals = select(func.count(), func.coalesce(func.sum(func.length(OutputRow.packed)), 0))
    outputs, size = session.exec(totals.where(theirs)).one()
    if not dry_run:
        delete_rows(session, OutputRow, theirs)
    return Removal(outputs=outputs, size=size)


def delete_uploads(session: Session, which: ColumnElement[bool], dry_run: bool) -> set[str]:
    """Marks versions as having no files, and returns the hashes that no other version has."""
    rows = session.exec(select(VersionRow).where(which, VersionRow.sha256 != "")).all()
    kept = session.exec(select(VersionRow.sha256).where(~which).distinct())
    unused = {row.sha256 for row in rows} - set(kept)
    for row in () if dry_run else rows:
        note = f"Its files, with the SHA-256 {row.sha256}, were deleted by the organiser."
        row.state, row.detail = VersionState.FAILED, f"{row.detail}\n{note}".strip()
        row.sha256, row.size, row.built_size = "", 0, None
    return unused


def _delete_bots(session: Session, own: Sequence[BotRow], why: str, dry_run: bool) -> Deletion:
    ids = [bot.id for bot in own]
    query = select(EntrantRow, TournamentRow).join(TournamentRow)
    entered = session.exec(query.where(col(EntrantRow.bot_id).in_(ids))).all()
    for entrant, row in entered:
        _check_no_embargo(session, entrant, row)
    for bot in own:
        _check_idle(session, bot)
    with_results = {
        entrant.bot_id
        for entrant, row in entered
        if row.started_at or entrant.status == EntrantStatus.DISQUALIFIED
    }
    leaving = [
        (entrant, row)
        for entrant, row in entered
        if entrant.status == EntrantStatus.ACTIVE and row.state in tournaments.LIVE
    ]
    removal = delete_output(session, col(EntrantRow.bot_id).in_(ids), dry_run) + Removal(
        deleted=tuple(bot.name for bot in own if bot.id not in with_results),
        retired=tuple(bot.name for bot in own if bot.id in with_results),
        withdrawn_from=tuple(dict.fromkeys(row.name for _, row in leaving)),
    )
    bundles = delete_uploads(session, col(VersionRow.bot_id).in_(ids), dry_run)
    if not dry_run:
        for entrant, row in leaving:
            said = why if entrant.bot_id in with_results else "it was deleted"
            entries.withdraw_entrant(session, row, entrant, ORGANISER_TEAM, said)
        for bot in own:
            bot.retired, bot.version = True, None
            kind = "retire-bot" if bot.id in with_results else "delete-bot"
            arena_acts.record(session, kind, bot.name)
        delete_rows(session, BotRow, col(BotRow.id).in_(set(ids) - with_results))
    return Deletion(removal, bundles)


def _check_no_embargo(session: Session, entrant: EntrantRow, row: TournamentRow) -> None:
    """Comes first: the amount of its output, or another refusal, would tell how far it got."""
    if embargoes.on(session, row):
        raise RefusedError(
            f'{entrant.name} is in "{row.name}", whose results are still withheld. '
            "Try again when they are out."
        )


def _check_idle(session: Session, bot: BotRow) -> None:
    if versions.has_pending(session, bot):
        raise RefusedError(f"an upload of {bot.name} is on trial. Try again when that is over.")
    seated = or_(PairingRow.first_id == EntrantRow.id, PairingRow.second_id == EntrantRow.id)
    query = select(TournamentRow.name).join(EntrantRow).join(PairingRow, seated)
    if name := session.exec(query.where(EntrantRow.bot_id == bot.id, results.UNENDED)).first():
        raise RefusedError(
            f'{bot.name} has a pairing to finish in "{name}". Try again after that; so that it '
            f"gets no other, run: {command('tournament', 'withdraw', name, bot.name)}"
        )


def _check_deletable(session: Session, row: TournamentRow) -> None:
    played = select(PairingRow.id).where(PairingRow.tournament_id == row.id, PairingRow.matches > 0)
    if row.challenger_id is None and session.exec(played).first() is not None:
        raise RefusedError(
            f'"{row.name}" has results, which ratings and logs depend on, so it can\'t be deleted.'
        )
    if row.state in (TournamentState.RUNNING, TournamentState.PAUSED):
        cancel = command("tournament", "cancel", row.name)
        raise RefusedError(f'"{row.name}" is {row.state}. First run: {cancel}')
    just_ended = row.ended_at is not None and row.ended_at > utc_now() - STOPPING_TIME
    if row.state == TournamentState.CANCELLED and row.round and just_ended:
        raise RefusedError(f'the jobs of "{row.name}" are still stopping. Try again in a minute.')


def _check_none_qualifies_from(
    session: Session, rows: Sequence[TournamentRow], *, whole_event: bool
) -> None:
    names = {row.name for row in rows} | ({rows[0].event} if whole_event else set())
    for other, source in lifecycle.with_qualifiers(session):
        if source in names and other.name not in names:
            raise RefusedError(
                f'"{other.name}" takes its entrants from "{source}". Edit or delete that first.'
            )
