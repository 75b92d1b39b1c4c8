"""The rounds of a continuous tournament, which take pairings as tables come free, and overlap.

Each public function runs in one transaction.
"""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlmodel import Session, col, func, select

from arena.values import BotKind, ClockKind, EntrantStatus, PairingState, TournamentState
from arena_core.base.limits import Limits
from arena_core.base.names import kind_of
from arena_core.formats.continuous import OpenTables
from arena_core.formats.registry import continuous_play
from arena_server.jobs import queries
from arena_server.store import results, scores, secrets, tournaments
from arena_server.store.models import EntrantRow, PairingRow, TournamentRow, utc_now
from arena_server.tournaments import current_versions, lifecycle, rounds

ROUND_PAIRINGS = 100
_ROUND_TIME = timedelta(minutes=10)


def update_field(
    session: Session, tournament_id: int, online: Mapping[str, int], limits: Limits
) -> None:
    row = tournaments.get(session, tournament_id)
    if TournamentState(row.state).over:
        return
    if row.round == 0:
        _open_next(session, row)
    current_versions.follow(session, row, online, limits)


def choose(
    session: Session, tournament_id: int, online: Mapping[str, int], hosted_tables: int, seed: int
) -> list[tuple[int, int]]:
    """The next pairings, by entrant id. It only reads, and nothing that grows with the past."""
    row = tournaments.get(session, tournament_id)
    settings, play = row.settings, continuous_play(row.settings)
    field, unended = scores.current(session, row, play.unplayed), results.unended(session, row)
    names = results.names_in(session, unended)
    # A held pairing has no table. Its first entrant waits with it, or each try would add another.
    held = {names[each.first_id] for each in unended if each.state == PairingState.HELD}
    takes_remote = settings.clock is ClockKind.WALL and not settings.hosted_only
    available = {
        bot: score
        for bot, (_, status, score) in field.items()
        if status is EntrantStatus.ACTIVE
        and (bot not in held or bot == play.anchor)
        and (kind_of(bot) is not BotKind.REMOTE or (takes_remote and bot in online))
    }
    playing = [
        (names[each.first_id], names[each.second_id])
        for each in unended
        if each.state == PairingState.RUNNING and each.second_id
    ]
    used_s, matches = scores.used_s(session, row), 2 * settings.boards
    now = OpenTables(available, playing, used_s, hosted_tables, matches, seed)
    return [(field[first][0], field[second][0]) for first, second in play.choose(now)]


def advance(session: Session, tournament_id: int, pairs: Sequence[tuple[int, int]]) -> None:
    """Adds pairings, closes a round that is full, old or idle, and reveals those that are over."""
    row = tournaments.get(session, tournament_id)
    if row.state != TournamentState.RUNNING:
        return
    for pair in pairs:
        first, second = (session.get_one(EntrantRow, each) for each in pair)
        if first.status == second.status == EntrantStatus.ACTIVE:
            if row.round_closed or _is_due_to_close(session, row):
                _open_next(session, row)
            rounds.add_whole_pairing(session, row, _pairings(session, row), first, second)
    unended = results.unended(session, row)
    if _is_due_to_close(session, row) or (not unended and _pairings(session, row)):
        row.round_closed = True
    in_play = {each.round for each in unended} | (set() if row.round_closed else {row.round})
    secrets.reveal_rounds(session, row, but=in_play)


def end(session: Session, tournament_id: int, limits: Limits) -> None:
    """The end is a deadline: a pairing that is still being played counts for nothing."""
    row = tournaments.get(session, tournament_id)
    if not TournamentState(row.state).over:
        queries.abandon(session, row, "the tournament ended")
        row.round_closed = True
        lifecycle.finish(session, row, limits)


def _open_next(session: Session, row: TournamentRow) -> None:
    row.round = row.rounds = row.round + 1
    row.round_closed, row.round_opened_at = False, utc_now()
    secrets.derive(session, row)


def _pairings(session: Session, row: TournamentRow) -> int:
    latest = (PairingRow.tournament_id == row.id, col(PairingRow.round) == row.round)
    return session.exec(select(func.count()).where(*latest)).one()


def _is_due_to_close(session: Session, row: TournamentRow) -> bool:
    is_old = row.round_opened_at is not None and utc_now() - row.round_opened_at > _ROUND_TIME
    return _pairings(session, row) >= (1 if is_old else ROUND_PAIRINGS)
