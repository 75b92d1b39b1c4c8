"""Pairings and their totals."""

from collections.abc import Collection, Iterable
from dataclasses import fields

from sqlmodel import Session, col, select

from arena.errors import NotFoundError
from arena.values import Pairing, PairingState
from arena_core.referee.plan import PairingPlan, dealt_as
from arena_core.referee.secrets import CommittedSecret
from arena_core.referee.totals import PairingResult, PairingTotals
from arena_server.store import secrets
from arena_server.store.models import EntrantRow, PairingRow, TournamentRow, set_all

UNENDED = col(PairingRow.state).in_([state for state in PairingState if not state.ended])
_TOTALS = [field.name for field in fields(PairingTotals)]


def pairing_rows(
    session: Session, row: TournamentRow, round: int | None = None
) -> list[PairingRow]:
    query = select(PairingRow).where(PairingRow.tournament_id == row.id)
    if round is not None:
        query = query.where(PairingRow.round == round)
    return list(session.exec(query.order_by(col(PairingRow.round), col(PairingRow.number))))


def unended(session: Session, row: TournamentRow) -> list[PairingRow]:
    """Those that are running or held. Only a continuous format has any before its latest round."""
    query = select(PairingRow).where(PairingRow.tournament_id == row.id, UNENDED)
    return sorted(session.exec(query), key=lambda each: each.id)


def names_in(session: Session, rows: Iterable[PairingRow]) -> dict[int, str]:
    ids = {each for row in rows for each in (row.first_id, row.second_id) if each is not None}
    query = select(EntrantRow.id, EntrantRow.name).where(col(EntrantRow.id).in_(ids))
    return dict(session.exec(query).all())


def entrant_names(session: Session, row: TournamentRow) -> dict[int, str]:
    query = select(EntrantRow.id, EntrantRow.name).where(EntrantRow.tournament_id == row.id)
    return dict(session.exec(query.order_by(col(EntrantRow.id))).all())


def totals_of(pairing: PairingRow) -> PairingTotals:
    return PairingTotals(*(getattr(pairing, name) for name in _TOTALS))


def set_totals(pairing: PairingRow, totals: PairingTotals) -> None:
    set_all(pairing, {name: getattr(totals, name) for name in _TOTALS})


def plan_of(
    session: Session, row: TournamentRow, pairing: PairingRow, entrants: tuple[str, str]
) -> PairingPlan:
    return _plan(row, pairing, entrants, secrets.of_round(session, row, pairing.round))


def plans_of(session: Session, pairing_ids: Collection[int]) -> dict[int, PairingPlan]:
    """By id, with no query for each pairing. None of them may be a bye."""
    query = select(PairingRow, TournamentRow).join(TournamentRow)
    found = session.exec(query.where(col(PairingRow.id).in_(pairing_ids))).all()
    names = names_in(session, (pairing for pairing, _ in found))
    reseeded = secrets.with_later(session, {row.id for _, row in found})
    rounds = {(row.id, pairing.round): row for pairing, row in found if row.id in reseeded}
    later = {key: secrets.of_round(session, row, key[1]) for key, row in rounds.items()}
    plans = {}
    for pairing, row in found:
        first, second = describe(pairing, names).entrants
        dealing = later.get((row.id, pairing.round), ())
        plans[pairing.id] = _plan(row, pairing, (first, second), dealing)
    return plans


def _plan(
    row: TournamentRow,
    pairing: PairingRow,
    entrants: tuple[str, str],
    later_secrets: tuple[CommittedSecret, ...],
) -> PairingPlan:
    settings = row.settings
    return PairingPlan(
        tournament_id=row.id,
        tournament=row.name,
        round=pairing.round,
        pairing=pairing.number,
        entrants=entrants,
        partner=settings.partner,
        duplicate=pairing.duplicate,
        rules=settings.rules,
        secret=row.secret,
        later_secrets=later_secrets,
        dealt_as=dealt_as(settings, pairing.number),
    )


def describe(pairing: PairingRow, names: dict[int, str]) -> Pairing:
    first, second = names[pairing.first_id], pairing.second_id
    return Pairing(
        round=pairing.round,
        pairing=pairing.number,
        entrants=(first,) if second is None else (first, names[second]),
        state=PairingState(pairing.state),
        wins=(0,) if second is None else (pairing.first_wins, pairing.second_wins),
        duplicate=pairing.duplicate,
        on_honour=pairing.on_honour,
        shared_cpus=pairing.shared_cpus,
    )


def check_round(row: TournamentRow, round: int) -> None:
    if not 1 <= round <= row.round:
        raise NotFoundError(f'"{row.name}" has no round {round}: {row.round} have been paired.')


def pairings(session: Session, row: TournamentRow, round: int | None) -> list[Pairing]:
    if round is not None:
        check_round(row, round)
    names = entrant_names(session, row)
    return [describe(each, names) for each in pairing_rows(session, row, round or row.round)]


def finished(session: Session, row: TournamentRow) -> list[PairingResult]:
    """The pairings that count, oldest first."""
    names = entrant_names(session, row)
    # Columns rather than rows: a large tournament has tens of thousands of pairings.
    columns = [getattr(PairingRow, name) for name in ("first_id", "second_id", *_TOTALS)]
    query = select(*columns).where(
        PairingRow.tournament_id == row.id, PairingRow.state == PairingState.FINISHED
    )
    query = query.order_by(col(PairingRow.round), col(PairingRow.number))
    return [
        PairingResult(names[first], names.get(second), PairingTotals(*totals))
        for first, second, *totals in session.exec(query)
    ]
