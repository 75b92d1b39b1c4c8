"""Revealing a knockout that was played under embargo. Each public function is one transaction."""

from sqlmodel import Session

from arena.errors import RefusedError
from arena.values import Embargo, Tie, TournamentState
from arena_core.base.phrases import command
from arena_server.results.bracket import bracket
from arena_server.store import embargoes, results, tournaments
from arena_server.store.models import TournamentRow


def awaits_reveal(row: TournamentRow) -> bool:
    """It is played out. It stays running, so that nothing which follows from a finish happens."""
    played_out = row.round_closed and 0 < row.rounds <= row.round
    return played_out and row.settings.embargo and not TournamentState(row.state).over


def describe(session: Session, name: str) -> Embargo:
    row = _embargoed(session, name)
    return Embargo(awaits_reveal(row), row.round, row.reason)


def reveal(session: Session, name: str, rest: bool) -> tuple[int, list[Tie]]:
    """Makes the next tie public, or all the `rest`. Returns the tournament's id and those ties."""
    row = _embargoed(session, name)
    if row.settings.against:
        wait = command("grade", flags=[f"--resume={row.name}"])
        raise RefusedError(f'"{row.name}" is a grading, which shows all at its end. See: {wait}')
    embargo = embargoes.on(session, row)
    if (row.round and embargo is None) or TournamentState(row.state).over:
        raise RefusedError(f'"{row.name}" has nothing left to reveal.')
    if embargo is None or not awaits_reveal(row):
        wait = command("tournament", "start", row.name, flags=["--wait"])
        why = f" ({row.reason})" if row.reason else ""
        raise RefusedError(f'"{row.name}" is not played out yet{why}.\nWait for that with: {wait}')
    hidden = [
        (each.round, each.number)
        for each in results.pairing_rows(session, row)
        if each.second_id and (each.round, each.number) >= (embargo.round, embargo.revealed)
    ]
    shown = hidden if rest else hidden[:1]
    if later := hidden[len(shown) :]:
        embargo.round, embargo.revealed = later[0]
    else:
        session.delete(embargo)
        row.round_closed = False  # closing it again records the ratings, and finishes
    ties = bracket(session, row).ties
    return row.id, [tie for tie in ties if (tie.round, tie.pairing) in shown]


def _embargoed(session: Session, name: str) -> TournamentRow:
    row = tournaments.find(session, name)
    if not row.settings.embargo:
        raise RefusedError(f'"{row.name}" has no embargo: its results show as they are played.')
    return row
