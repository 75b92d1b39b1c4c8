"""The two types of line in a log."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from arena.log_lines import FORMAT
from arena.plain import to_plain
from arena.values import Act, Entrant, Pairing, Settings, Standing, TournamentState
from arena_core.referee.plan import Timing
from arena_core.referee.record import DealRecord, MatchRecord
from arena_core.referee.seat import FaultKind
from arena_core.referee.secrets import CommittedSecret
from scopone import Cards


@dataclass(frozen=True)
class Bye:
    round: int
    bot: str


@dataclass(frozen=True)
class DiscardedAttempt:
    """An attempt at some boards of a pairing that doesn't count."""

    round: int
    pairing: int
    boards: tuple[int, ...]
    attempt: int
    cause: str
    at: datetime


@dataclass(frozen=True)
class Reseeding:
    """The secret of a last round that was replayed after the tournament's had been revealed."""

    round: int
    commitment: str
    secret: str | None


@dataclass(frozen=True)
class LogSelection:
    """What a log was narrowed to."""

    bot: str | None = None
    match_id: str | None = None
    round: int | None = None


@dataclass(frozen=True, kw_only=True)
class LogHeader:
    """The `tournament` line."""

    id: int
    name: str
    state: TournamentState
    settings: Settings
    commitment: str
    secret: str | None
    secrets: tuple[CommittedSecret, ...] = ()
    """Empty in a log from 0.1.1 or earlier."""
    reseeding: Reseeding | None
    selection: LogSelection | None
    rounds: int
    entrants: tuple[Entrant, ...]
    pairings: tuple[Pairing, ...]
    byes: tuple[Bye, ...]
    discarded: tuple[DiscardedAttempt, ...]
    acts: tuple[Act, ...]
    standings: tuple[Standing, ...]


def reseeding_among(secrets: Sequence[CommittedSecret], rounds: int) -> Reseeding | None:
    """For readers that don't know `secrets`."""
    last = secrets[-1]
    is_reseeding = (last.cause, last.from_round) == ("replay", rounds)
    return Reseeding(rounds, last.commitment, last.secret) if is_reseeding else None


def header_line(header: LogHeader) -> bytes:
    return encoded({"type": "tournament", "format": FORMAT, **to_plain(header)})


def match_line(record: MatchRecord) -> bytes:
    return encoded(match_data(record))


def local_match_line(record: MatchRecord, timing: Timing, hashes: Sequence[str | None]) -> bytes:
    """With what a `tournament` line would have said. `hashes` are by seat."""
    return encoded(match_data(record) | {"timing": to_plain(timing), "sha256": list(hashes)})


def match_data(record: MatchRecord) -> dict[str, Any]:
    plan, outcome = record.plan, record.outcome
    return {
        "type": "match",
        "format": FORMAT,
        "id": plan.id,
        "tournament": plan.tournament,
        "round": plan.round,
        "pairing": plan.pairing,
        "board": plan.board,
        "half": plan.half,
        "attempt": plan.attempt,
        "duplicate": plan.duplicate,
        "entrants": list(plan.entrants),
        "seats": list(plan.seats),
        "rules": to_plain(plan.rules),
        "seed": plan.seed.hex(),
        "score": list(outcome.score),
        "winner": outcome.winner,
        "forfeit": outcome.forfeit,
        "absent": [side for side in (0, 1) if outcome.absent[side]],
        "deals": [_deal_data(deal) for deal in outcome.deals],
    }


def _deal_data(deal: DealRecord) -> dict[str, Any]:
    return {
        "dealer": deal.dealer,
        "hands": [list(_names(hand.bits)) for hand in deal.hands],
        "table": list(_names(deal.table.bits)),
        "points": list(deal.points),
        "plays": [
            {
                "seat": seat,
                "card": str(card),
                "captured": list(_names(captured.bits)),
                "scopa": scopa,
                "ms": deal.ms[index],
                "fault": str(deal.faults.get(index, "")),
                **_real_times(deal, index),
            }
            for index, (seat, card, captured, scopa) in enumerate(deal.plays)
        ],
    }


def _real_times(deal: DealRecord, index: int) -> dict[str, float | None]:
    if deal.wall_ms is None:
        return {}
    times: dict[str, float | None] = {
        "wall_ms": deal.wall_ms[index],
        "excused_ms": deal.excused_ms.get(index, 0.0),
    }
    if deal.faults.get(index) is FaultKind.TIMEOUT:
        times["late_reply_ms"] = deal.late_reply_ms.get(index)
    return times


@lru_cache(maxsize=1 << 12)
def _names(bits: int) -> tuple[str, ...]:
    return tuple(map(str, Cards(bits)))


def encoded(data: dict[str, Any]) -> bytes:
    """Signatures are over these bytes, so the form must never change."""
    # ASCII, so that a program that guesses the encoding still reads every name right.
    return json.dumps(data, separators=(",", ":")).encode() + b"\n"
