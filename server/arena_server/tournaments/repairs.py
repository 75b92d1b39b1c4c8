"""The staff's acts. Each public function runs in one transaction, and leaves a record."""

from dataclasses import replace

from sqlmodel import Session, col, select

from arena.errors import RefusedError
from arena.plain import to_plain
from arena.values import Caller, EntrantStatus, PairingState, Team, TournamentState
from arena_core.base.limits import Limits
from arena_core.base.names import ORGANISER_TEAM, actor_of, name_key, one_line
from arena_core.base.phrases import command
from arena_core.formats.registry import is_continuous
from arena_core.referee.secrets import PairingBoards
from arena_server.jobs import queries
from arena_server.store import arena_acts, embargoes, results, secrets, teams, tournaments
from arena_server.store.models import BotRow, EntrantRow, TeamRow, TournamentRow, utc_now
from arena_server.tournaments import entries, lifecycle


def pause(session: Session, name: str, reason: str, by: str = ORGANISER_TEAM) -> int:
    row = _under_way(session, name, "paused")
    if row.state == TournamentState.RUNNING:
        row.state, row.reason = TournamentState.PAUSED, _because("paused", by, reason)
        tournaments.record_act(session, row, by, "pause", reason=reason)
    return row.id


def resume(session: Session, name: str, reason: str, by: str = ORGANISER_TEAM) -> int:
    row = _under_way(session, name, "resumed")
    if _release_held(session, row) or row.state == TournamentState.PAUSED:
        row.state, row.reason = TournamentState.RUNNING, ""
        tournaments.record_act(session, row, by, "resume", reason=reason)
    return row.id


def cancel(
    session: Session, name: str, reason: str, limits: Limits, by: str = ORGANISER_TEAM
) -> int:
    row = tournaments.find(session, name, coming=True)
    if row.state == TournamentState.FINISHED:
        raise RefusedError(f'"{row.name}" has finished, so it can\'t be cancelled.')
    if row.state == TournamentState.CANCELLED:
        return row.id
    if row.state == TournamentState.OPEN and row.key == name_key(name):
        lifecycle.schedule_next(session, row, limits)  # one run is cancelled, not its event
    lifecycle.end(row, TournamentState.CANCELLED, _because("cancelled", by, reason))
    tournaments.record_act(session, row, by, "cancel", reason=reason)
    embargoes.lift(session, row)
    queries.abandon(session, row, "the tournament was cancelled")
    return row.id


def finish(session: Session, name: str, reason: str, by: str = ORGANISER_TEAM) -> int:
    """Brings the end forward to now. The director then fits the last ratings, and ends it."""
    if (row := tournaments.find(session, name)).state == TournamentState.FINISHED:
        return row.id
    settings, now = _under_way(session, name, "finished").settings, utc_now()
    if not is_continuous(settings):
        raise RefusedError(
            f'"{row.name}" finishes by itself, after its last round. '
            f"To stop it sooner, run: {command('tournament', 'cancel', row.name)}"
        )
    if settings.ends_at is None or settings.ends_at > now:
        row.settings_json = to_plain(replace(settings, ends_at=now))
        tournaments.record_act(session, row, by, "finish", reason=reason)
    return row.id


def disqualify(
    session: Session, name: str, bot: str, reason: str, caller: Caller, limits: Limits
) -> int:
    """Also after the end: cheating is often found in the logs."""
    row = tournaments.find(session, name)
    entrant = tournaments.find_entrant(session, row, bot, caller)
    entries.check_not_anchor(row, entrant)
    if entrant.status != EntrantStatus.DISQUALIFIED:
        entrant.status = EntrantStatus.DISQUALIFIED
        tournaments.record_act(session, row, actor_of(caller), "disqualify", entrant.name, reason)
        if row.state == TournamentState.FINISHED:
            lifecycle.update_qualifiers(session, row, limits)
    return row.id


def deal_anew_after_restore(session: Session) -> None:
    """The arena that was backed up may have played on, and published its cards and secrets."""
    why = "the arena was restored from a backup"
    for tournament_id in tournaments.live_ids(session):
        row, unplayed = tournaments.get(session, tournament_id), []
        for pairing in results.unended(session, row):
            jobs = [job for job in queries.of_pairing(session, pairing) if not job.stored]
            for job in jobs:
                if job.claimed:
                    queries.discard(session, job, why)
            if boards := tuple(board for job in jobs for board in job.board_numbers):
                unplayed.append(PairingBoards(pairing.round, pairing.number, boards))
        if row.settings.against:
            continue  # every team must get the same deals, and no bot of a grading can change
        row.round_closed |= is_continuous(row.settings)  # its own secret must deal no more
        under = secrets.draw(session, row, "restore", row.round + 1, unplayed)
        tournaments.record_act(session, row, "arena", "restore", f"unplayed boards, {under}", why)


def rotate_token(session: Session, name: str) -> Team:
    team = teams.find_ordinary(session, name)
    token = teams.new_token()
    team.token_hash = teams.token_hash(token)
    _record_for_team(session, team, "rotate-token", "")
    return Team(team.name, token, team.disabled)


def set_team_disabled(session: Session, name: str, disabled: bool, reason: str) -> Team:
    team = teams.find_ordinary(session, name)
    if team.disabled != disabled:
        team.disabled = disabled
        _record_for_team(session, team, "disable-team" if disabled else "enable-team", reason)
        for entrant, row in _live_entries(session, team) if disabled else ():
            entries.withdraw_entrant(session, row, entrant, ORGANISER_TEAM, "its team was disabled")
    return teams.describe(team)


def _record_for_team(session: Session, team: TeamRow, kind: str, reason: str) -> None:
    arena_acts.record(session, kind, team.name, reason)
    for row in {row.id: row for _, row in _live_entries(session, team)}.values():
        tournaments.record_act(session, row, ORGANISER_TEAM, kind, team.name, reason)


def _live_entries(session: Session, team: TeamRow) -> list[tuple[EntrantRow, TournamentRow]]:
    query = select(EntrantRow, TournamentRow).select_from(EntrantRow).join(TournamentRow)
    live = col(TournamentRow.state).in_(tournaments.LIVE)
    return list(session.exec(query.join(BotRow).where(BotRow.team_id == team.id, live)))


def _release_held(session: Session, row: TournamentRow) -> bool:
    pairings = results.unended(session, row)
    held = [pairing for pairing in pairings if pairing.state == PairingState.HELD]
    for pairing in held:
        pairing.state = PairingState.RUNNING
        for job in queries.of_pairing(session, pairing):
            job.failures = 0
    return bool(held)


def _under_way(session: Session, name: str, done: str) -> TournamentRow:
    row = tournaments.find(session, name)
    if row.state not in (TournamentState.RUNNING, TournamentState.PAUSED):
        state = "has not started" if row.state == TournamentState.OPEN else f"is {row.state}"
        raise RefusedError(f'"{row.name}" {state}, so it can\'t be {done}.')
    return row


def _because(done: str, by: str, reason: str) -> str:
    who = "the organiser" if by == ORGANISER_TEAM else by
    return f"{done} by {who}" + (f": {one_line(reason)}" if reason.strip() else "")
