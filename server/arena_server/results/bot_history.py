"""What a bot has done in the pairings that have ended, over all its versions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Subquery, union_all
from sqlmodel import Session, col, func, select

from arena.values import Pairing, PairingState, Pool, Rating, RatingPoint
from arena_core.formats.ladder_ratings import known, margin
from arena_core.referee.seat import FaultKind
from arena_server.store import bots, privacy, results, scores
from arena_server.store.models import (
    BotRow,
    EntrantRow,
    PairingRow,
    ScoreRow,
    SummaryRow,
    TournamentRow,
)
from arena_server.store.paging import Page, PageRequest, fetch
from arena_server.store.summaries import PACES
from scopone.scoring import Tally

_ENDED = [state for state in PairingState if state.ended]


@dataclass(frozen=True)
class BotHistory:
    matches: int
    won: int
    lost: int
    deals: int
    points: Mapping[str, int]
    conceded: Mapping[str, int]
    moves: Mapping[str, int]
    """By how long they took."""
    mean_ms: float
    longest_ms: float
    faults: Mapping[str, int]


@dataclass(frozen=True)
class WinLossRecord:
    """The results of one version, or against one opponent."""

    bot: str
    sha256: str | None
    matches: int
    won: int
    lost: int


@dataclass(frozen=True)
class TournamentAppearance:
    tournament: str
    pairing: Pairing


def totals(session: Session, bot: BotRow) -> BotHistory:
    played = _played(session, bot)
    matches, won, lost = session.exec(select(*_outcomes(played))).one()

    def sums(whose: Any, *names: str) -> dict[str, Any]:
        columns = [func.coalesce(func.sum(getattr(SummaryRow, name)), 0) for name in names]
        row = session.execute(_summaries(played, whose, columns)).one()
        return dict(zip(names, row, strict=True))

    own = sums(played.c.own_id, "deals", "thinking_ms", *Tally._fields, *PACES, *FaultKind)
    longest = _summaries(played, played.c.own_id, [func.max(SummaryRow.longest_ms)])
    moves = {pace: own[pace] for pace in PACES}
    return BotHistory(
        matches,
        won,
        lost,
        own["deals"],
        points={kind: own[kind] for kind in Tally._fields},
        conceded=sums(played.c.other_id, *Tally._fields),
        moves=moves,
        mean_ms=own["thinking_ms"] / (sum(moves.values()) or 1),
        longest_ms=session.scalar(longest) or 0.0,
        faults={kind.value: own[kind] for kind in FaultKind},
    )


def versions(session: Session, bot: BotRow, paging: PageRequest) -> Page[WinLossRecord]:
    """Those that have played, the latest to play first. The others are private to their team."""
    played = _played(session, bot)
    query = _records(played, played.c.own_id).order_by(func.max(played.c.id).desc())
    return fetch(session, query, paging).map(lambda row: WinLossRecord(*row))


def opponents(session: Session, bot: BotRow, paging: PageRequest) -> Page[WinLossRecord]:
    """The most played first."""
    played = _played(session, bot)
    most_played = func.sum(played.c.matches).desc()
    query = _records(played, played.c.other_id).order_by(most_played, EntrantRow.name)
    return fetch(session, query, paging).map(lambda row: WinLossRecord(*row))


def appearances(session: Session, bot: BotRow, paging: PageRequest) -> Page[TournamentAppearance]:
    """The latest first."""
    query: Any = (
        select(PairingRow, TournamentRow.name)
        .join(TournamentRow)
        .where(col(PairingRow.id).in_(select(_played(session, bot).c.id)))
        .order_by(col(PairingRow.id).desc())
    )
    rows = fetch(session, query, paging)
    names = results.names_in(session, (pairing for pairing, _ in rows.items))
    return rows.map(lambda row: TournamentAppearance(row[1], results.describe(row[0], names)))


def on_ladder(session: Session, name: str) -> list[RatingPoint]:
    """Each version's last rating on the bot's latest ladder. None belongs to a round."""
    query = (
        select(EntrantRow).join(ScoreRow).where(EntrantRow.bot_id == bots.find(session, name).id)
    )
    if not (entrants := session.exec(query.order_by(col(EntrantRow.id))).all()):
        return []
    row = session.get_one(TournamentRow, max(each.tournament_id for each in entrants))
    entrants = [each for each in entrants if each.tournament_id == row.id]
    found = scores.of_entrants(session, [each.id for each in entrants])
    pool = Pool(row.settings.rules, row.settings.partner)

    def point(entrant: EntrantRow) -> RatingPoint:
        score = found[entrant.id]
        strength = known(entrant.name, score)
        elo, spread = strength.elo, margin(strength.variance)
        rating = Rating(entrant.name, elo, elo - spread, elo + spread, score.matches, 0)
        return RatingPoint(row.name, 0, entrant.chosen_at or row.created_at, pool, rating)

    return list(map(point, entrants))


def _played(session: Session, bot: BotRow) -> Subquery:
    """The bot's ended pairings, each seen from its own side."""
    entries = select(EntrantRow.id).where(EntrantRow.bot_id == bot.id)

    def seen_by(own: str, other: str) -> Any:
        sources = {
            "id": "id",
            "matches": "matches",
            "own_id": f"{own}_id",
            "other_id": f"{other}_id",
            "won": f"{own}_wins",
            "lost": f"{other}_wins",
        }
        columns = [getattr(PairingRow, source).label(name) for name, source in sources.items()]
        return select(*columns).where(
            getattr(PairingRow, f"{own}_id").in_(entries),
            col(PairingRow.state).in_(_ENDED),
            PairingRow.matches > 0,
            privacy.visible_pairings(session),
        )

    return union_all(seen_by("first", "second"), seen_by("second", "first")).subquery()


def _outcomes(played: Subquery) -> list[Any]:
    return [func.coalesce(func.sum(played.c[name]), 0) for name in ("matches", "won", "lost")]


def _records(played: Subquery, whose: Any) -> Any:
    columns: list[Any] = [EntrantRow.name, func.max(EntrantRow.sha256), *_outcomes(played)]
    query = select(*columns).select_from(played).join(EntrantRow, col(EntrantRow.id) == whose)
    return query.group_by(EntrantRow.name)


def _summaries(played: Subquery, whose: Any, columns: list[Any]) -> Any:
    on = (col(SummaryRow.pairing_id) == played.c.id) & (col(SummaryRow.entrant_id) == whose)
    return select(*columns).select_from(played).join(SummaryRow, on)
