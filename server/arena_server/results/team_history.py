"""A team's latest practice, and its losses and faults in the pairings that have ended."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.values import Pairing, PairingState
from arena_server.store import privacy, results, teams, tournaments
from arena_server.store.models import (
    BotRow,
    EntrantRow,
    MatchRow,
    PairingRow,
    TournamentRow,
    VersionRow,
)
from arena_server.store.packing import unpack

_ENDED = [state for state in PairingState if state.ended]
# A fault is found only by unpacking its match.
_MATCHES_SEARCHED = 400


@dataclass(frozen=True)
class OwnFault:
    """`deal` and `move` count from 1. They are 0 for a bot that was absent before any move."""

    kind: str
    deal: int = 0
    move: int = 0


@dataclass(frozen=True)
class OwnMatch:
    """A match as one entrant sees it: its own score is first."""

    id: str
    tournament: str
    round: int
    bot: str
    opponent: str
    score: tuple[int, int]
    forfeit: bool
    first_fault: OwnFault | None


@dataclass(frozen=True)
class OwnPractice:
    name: str
    private: bool
    pairing: Pairing


def practice(session: Session, team: str, most: int) -> list[OwnPractice]:
    """Its own challenges and others' of its bots, latest first."""
    own = _entrant_ids(session, team)
    query = select(TournamentRow, PairingRow).join(PairingRow)
    query = query.where(
        col(TournamentRow.challenger_id).is_not(None),
        col(PairingRow.first_id).in_(own) | col(PairingRow.second_id).in_(own),
        privacy.visible_tournaments(session),
    )
    found = session.exec(query.order_by(col(PairingRow.id).desc()).limit(most)).all()
    names = results.names_in(session, (pairing for _, pairing in found))
    return [OwnPractice(t.name, t.private, results.describe(p, names)) for t, p in found]


def latest_bot(session: Session, team: str) -> str | None:
    """The one with the version that was last uploaded or gone back to."""
    query = select(BotRow.name).join(VersionRow)
    query = query.where(BotRow.team_id == teams.find(session, team).id)
    return session.exec(query.order_by(col(VersionRow.chosen_at).desc()).limit(1)).first()


def losses(session: Session, team: str, most: int) -> list[OwnMatch]:
    def lost(place: int) -> Any:
        return col(MatchRow.winner).is_distinct_from((col(MatchRow.half) + place) % 2)

    return list(_latest(session, team, (lost(0), lost(1)), most))


def faults(session: Session, team: str, most: int) -> list[OwnMatch]:
    at_fault = (
        col(PairingRow.first_faults) + col(PairingRow.first_absent) > 0,
        col(PairingRow.second_faults) + col(PairingRow.second_absent) > 0,
    )
    matches = _latest(session, team, at_fault, _MATCHES_SEARCHED)
    return list(islice((match for match in matches if match.first_fault), most))


def _entrant_ids(session: Session, team: str) -> SelectOfScalar[int]:
    return select(EntrantRow.id).join(BotRow).where(BotRow.team_id == teams.find(session, team).id)


def _latest(
    session: Session, team: str, conditions: tuple[Any, Any], most: int
) -> Iterator[OwnMatch]:
    """`conditions` are for the team as a pairing's first entrant, and as its second."""
    own = _entrant_ids(session, team)
    order = (col(PairingRow.id).desc(), col(MatchRow.board).desc(), col(MatchRow.half).desc())
    found: list[tuple[PairingRow, MatchRow, int]] = []
    for place, entrant in enumerate((PairingRow.first_id, PairingRow.second_id)):
        query = select(PairingRow, MatchRow).join(MatchRow).where(col(PairingRow.state).in_(_ENDED))
        query = query.where(
            col(entrant).in_(own), conditions[place], privacy.visible_pairings(session)
        )
        found += [(p, m, place) for p, m in session.exec(query.order_by(*order).limit(most))]
    found.sort(key=lambda each: (each[0].id, each[1].board, each[1].half), reverse=True)
    return (_describe(session, *each) for each in found[:most])


def _describe(session: Session, pairing: PairingRow, match: MatchRow, place: int) -> OwnMatch:
    row = tournaments.get(session, pairing.tournament_id)
    first, second = results.describe(pairing, results.names_in(session, [pairing])).entrants
    plan = results.plan_of(session, row, pairing, (first, second))
    planned = plan.match(match.board, match.half, match.attempt)
    side, outcome = (match.half + place) % 2, unpack(match.packed)
    bot = planned.entrants[side]
    own_faults = (
        OwnFault(kind, number, index + 1)
        for number, deal in enumerate(outcome.deals, 1)
        for index, kind in sorted(deal.faults.items())
        if planned.seats[deal.plays[index].seat] == bot
    )
    return OwnMatch(
        id=planned.id,
        tournament=row.name,
        round=pairing.round,
        bot=bot,
        opponent=planned.entrants[1 - side],
        score=(outcome.score[side], outcome.score[1 - side]),
        forfeit=outcome.forfeit,
        first_fault=next(own_faults, OwnFault("absent") if outcome.absent[side] else None),
    )
