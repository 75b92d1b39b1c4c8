"""What ratings are fitted to, and their history."""

import json
from collections.abc import Iterable
from typing import Any

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from arena.plain import from_plain, to_plain
from arena.values import Pool, Rating, RatingPoint
from arena_core.ratings.results import BoardResults
from arena_server.store import bots, results, tournaments
from arena_server.store.models import EntrantRow, PairingRow, RatingPointRow, TournamentRow, utc_now


def pool_key(pool: Pool) -> str:
    return json.dumps(to_plain(pool), sort_keys=True)


def pools(session: Session) -> list[Pool]:
    """Those with rated results, latest first."""
    rated = select(PairingRow.id).where(PairingRow.tournament_id == TournamentRow.id)
    query = (
        select(TournamentRow.pool)
        .where(rated.where(PairingRow.rated).exists())
        .group_by(col(TournamentRow.pool))
        .order_by(func.max(TournamentRow.started_at).desc())
    )
    return [_pool(key) for key in session.exec(query) if key is not None]


def cache_key(session: Session, pool: str) -> int:
    """A number that changes whenever the pool's rated results do; 0 if there never were any."""
    in_pool = col(TournamentRow.pool) == pool
    # Not their count: a ladder takes a replaced version's pairings out as others come in.
    rated = select(func.sum(PairingRow.id)).join(TournamentRow)
    rewrites = tournaments.rewrites(session, in_pool)
    return rewrites << 64 | (session.exec(rated.where(in_pool, PairingRow.rated)).one() or 0)


def boards(session: Session, pool: str) -> list[BoardResults]:
    """Every rated board of a pool, counted by who played and how it ended."""
    first, second = aliased(EntrantRow), aliased(EntrantRow)
    totals = ("first_sweeps", "second_sweeps", "split", "first_wins", "second_wins")
    columns: list[Any] = [
        first.name,
        second.name,
        *(func.sum(getattr(PairingRow, t)) for t in totals),
    ]
    query = (
        select(*columns)
        .select_from(PairingRow)
        .join(TournamentRow)
        .join(first, col(first.id) == PairingRow.first_id)
        .join(second, col(second.id) == PairingRow.second_id)
        .where(TournamentRow.pool == pool, PairingRow.rated)
        .group_by(first.name, second.name)
    )
    found = []
    # Sorted here, as databases collate differently, and a fit's last digits follow the order.
    for a, b, a_swept, b_swept, split, a_wins, b_wins in sorted(map(tuple, session.exec(query))):
        counts = {(2, 0): a_swept, (0, 2): b_swept, (1, 1): split}
        # What is left over was won in a board whose other match had no winner.
        counts[1, 0] = a_wins - 2 * a_swept - split
        counts[0, 1] = b_wins - 2 * b_swept - split
        found += [BoardResults(a, b, *ending, count) for ending, count in counts.items() if count]
    return found


def record_round(session: Session, row: TournamentRow, ratings: Iterable[Rating]) -> None:
    """Records the ratings of those who were paired in the latest round; after an embargo, all."""
    by_bot, names, now = {r.bot: r for r in ratings}, results.entrant_names(session, row), utc_now()
    pairings = results.pairing_rows(session, row, 1 if row.settings.embargo else row.round)
    # A set, as some formats give an entrant several pairings in a round.
    for entrant_id in {each for p in pairings for each in (p.first_id, p.second_id) if each}:
        if r := by_bot.get(names[entrant_id]):
            columns = {k: v for k, v in to_plain(r).items() if k != "bot"}
            session.add(RatingPointRow(entrant_id=entrant_id, round=row.round, at=now, **columns))


def forget_round(session: Session, row: TournamentRow) -> None:
    query = select(RatingPointRow).join(EntrantRow).where(EntrantRow.tournament_id == row.id)
    for point in session.exec(query.where(RatingPointRow.round == row.round)):
        session.delete(point)


def history(session: Session, name: str) -> list[RatingPoint]:
    """A bot's ratings, oldest first: of every version, unless the name holds one."""
    bot_name, at, version = name.partition("@")
    bot = bots.find(session, bot_name)
    query = (
        select(RatingPointRow, EntrantRow.name, TournamentRow.name, TournamentRow.pool)
        .select_from(RatingPointRow)
        .join(EntrantRow)
        .join(TournamentRow)
        .where(EntrantRow.bot_id == bot.id)
        .order_by(col(RatingPointRow.at), col(EntrantRow.id), col(RatingPointRow.round))
    )
    return [
        RatingPoint(
            tournament,
            p.round,
            p.at,
            _pool(pool),
            Rating(who, p.elo, p.low, p.high, p.matches, p.group),
        )
        for p, who, tournament, pool in session.exec(query)
        if pool is not None and (not at or who == f"{bot.name}@{version}")
    ]


def _pool(key: str) -> Pool:
    return from_plain(Pool, json.loads(key))
