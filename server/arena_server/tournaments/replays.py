"""Playing the latest round, or one of its pairings, again. Each is one transaction."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete
from sqlmodel import Session, col

from arena.errors import NotFoundError, RefusedError
from arena.values import EntrantStatus, PairingState, TournamentState
from arena_core.base.limits import Limits
from arena_core.base.names import ORGANISER_TEAM
from arena_core.base.phrases import command
from arena_core.formats.registry import FORMATS, is_continuous
from arena_core.referee.secrets import PairingBoards
from arena_core.referee.totals import PairingTotals
from arena_server.jobs import queries, scoring
from arena_server.store import embargoes, ratings, results, secrets, summaries, tournaments
from arena_server.store.models import BotRow, EntrantRow, MatchRow, PairingRow, TournamentRow
from arena_server.tournaments import entries


class ReplayedPairing(NamedTuple):
    tournament_id: int
    pairing_id: int
    job_ids: Sequence[int]


def replay_round(
    session: Session, name: str, reason: str, limits: Limits, by: str = ORGANISER_TEAM
) -> int:
    row = _replayable(session, name, first_pairing=0)
    for pairing in results.pairing_rows(session, row, row.round):
        if pairing.second_id is not None:
            _discard(session, row, pairing, "round")
    subject = f"round {row.round}"
    if row.state == TournamentState.FINISHED or len(secrets.published(session, row)) > 1:
        # A secret of this round may be out, and anyone could work out the next attempt's cards.
        subject += f", {secrets.draw(session, row, 'replay', row.round)}"
    if is_continuous(row.settings):
        secrets.derive(session, row)
    _reopen(session, row)
    row.round_closed = False
    row.replays += 1
    if row.settings.against:
        embargoes.renew(session, row)
    tournaments.record_act(session, row, by, "replay", subject, reason)
    entries.readmit_absentees(session, row, limits)
    return row.id


def replay_pairing(
    session: Session, name: str, number: int, reason: str, limits: Limits, by: str = ORGANISER_TEAM
) -> ReplayedPairing:
    """The round's other pairings play on undisturbed."""
    row = _replayable(session, name, first_pairing=number)
    if row.settings.against:
        raise RefusedError(
            f'"{row.name}" is a grading, in which all get the same deals. To play it all again, '
            f"run: {command('tournament', 'replay-round', row.name)}"
        )
    played = {p.number: p for p in results.pairing_rows(session, row, row.round) if p.second_id}
    if (pairing := played.get(number)) is None:
        has = f"its pairings are 0 to {max(played)}" if played else "it has none yet"
        raise NotFoundError(f'round {row.round} of "{row.name}" has no pairing {number}: {has}.')
    _discard(session, row, pairing, "pairing")
    jobs = queries.of_pairing(session, pairing)
    boards = PairingBoards(row.round, number, tuple(b for job in jobs for b in job.board_numbers))
    # A finished tournament's secrets are public, and the new result may call for further rounds.
    later_rounds = row.round + 1 if row.state == TournamentState.FINISHED else None
    under = secrets.draw(session, row, "replay", later_rounds, [boards])
    _reopen(session, row)
    if not is_continuous(row.settings):  # whose closed round may have revealed its own secret
        row.round_closed = False
    subject = f"round {row.round}, pairing {number}, {under}"
    tournaments.record_act(session, row, by, "replay", subject, reason)
    entries.readmit_absentees(session, row, limits, among=(pairing.first_id, pairing.second_id))
    return ReplayedPairing(row.id, pairing.id, [job.id for job in jobs])


def _replayable(session: Session, name: str, first_pairing: int) -> TournamentRow:
    row = tournaments.find(session, name)
    if row.round == 0 or row.state == TournamentState.CANCELLED:
        why = "it was cancelled" if row.round else "no round has been paired"
        raise RefusedError(f'"{row.name}" has no round to replay: {why}.')
    embargo = embargoes.on(session, row)
    if embargo and embargo.round == row.round and first_pairing < embargo.revealed:
        raise RefusedError(
            f'part of round {row.round} of "{row.name}" is revealed. Reveal the rest first.'
        )
    if is_continuous(row.settings) and row.state == TournamentState.FINISHED:
        raise RefusedError(f'"{row.name}" has passed its end, so nothing more can be played in it.')
    return row


def _discard(session: Session, row: TournamentRow, pairing: PairingRow, what: str) -> None:
    for entrant in (session.get_one(EntrantRow, e) for e in (pairing.first_id, pairing.second_id)):
        is_retired = session.get_one(BotRow, entrant.bot_id).retired
        if is_retired and entrant.status != EntrantStatus.DISQUALIFIED:
            raise RefusedError(
                f"{entrant.name} is retired, so pairing {pairing.number} can't be played again. "
                "The others can, each with: arena tournament replay-pairing"
            )
    if (play := FORMATS[row.settings.format].continuous) and pairing.state == PairingState.FINISHED:
        scoring.uncount(session, play, pairing)
    stood = f"{pairing.first_wins}-{pairing.second_wins}"
    for job in queries.of_pairing(session, pairing):
        job.failures = 0
        if job.claimed or job.stored:
            queries.discard(session, job, f"the {what} was replayed; the pairing stood at {stood}")
    session.exec(delete(MatchRow).where(col(MatchRow.pairing_id) == pairing.id))
    summaries.clear(session, pairing)
    results.set_totals(pairing, PairingTotals())
    pairing.state, pairing.rated, pairing.extra_boards = PairingState.RUNNING, False, 0


def _reopen(session: Session, row: TournamentRow) -> None:
    ratings.forget_round(session, row)
    is_held = any(each.state == PairingState.HELD for each in results.unended(session, row))
    if row.state != TournamentState.PAUSED:
        row.state, row.reason = TournamentState.RUNNING, row.reason if is_held else ""
    row.next_round_at = row.ended_at = None
