"""All that the referee knows of a seat, and all that it tells one."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from arena_core.referee.plan import Timing
from scopone import Card, Cards, Play, Tally, View


class FaultKind(StrEnum):
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    CRASH = "crash"
    ABSENT = "absent"


class HostError(Exception):
    """The arena's own machinery failed. It is no bot's fault, and the job is played again."""


class Answer(NamedTuple):
    """What came of a turn: a card, which the referee has yet to check, or else a fault."""

    started_s: float
    """When the turn's clock started, on the referee's clock."""
    elapsed_ms: float
    """What the seat is charged."""
    card: Card | None = None
    captured: Cards | None = None
    fault: FaultKind | None = None
    detail: str = ""
    sent: bool = True
    """Whether the turn ever left for the bot."""
    wall_ms: float | None = None
    """Real time from the turn's leaving to this answer. None if that is just `elapsed_ms`."""
    excused_ms: float = 0.0
    """The part of `wall_ms` that is not held against the seat, such as a stop of the server."""
    late_reply: asyncio.Future[float] | None = None
    """With a timeout: the `wall_ms` of the reply, should it come after all."""


@dataclass(frozen=True, eq=False)
class DealEnded:
    """Compared by identity, so that encoders can cheaply share their work on one."""

    deal: int
    tally: tuple[Tally, Tally]
    score: tuple[int, int]
    plays: tuple[Play, ...]


@dataclass(frozen=True)
class FinalScore:
    """A match's result, by side. There is no winner if both sides were absent."""

    score: tuple[int, int]
    winner: int | None
    forfeit: bool


class Faulted(NamedTuple):
    kind: FaultKind
    detail: str
    faults: int


Notice: TypeAlias = DealEnded | FinalScore | Faulted


class Seat(Protocol):
    """One bot in one place at the table, for the matches of half a job."""

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        """Waits until the bot can play this match. Returns why it can't, if it is absent.

        `bot_seed` seeds a built-in bot's own randomness; it says nothing of the cards.
        """

    def ask(self, view: View) -> Awaitable[Answer]:
        """Asks for a move, and answers by the deadline in `view.clock`."""

    def tell(self, notice: Notice) -> None:
        """Passes on a result or a fault, which needs no answer."""

    async def leave(self) -> None:
        """Frees whatever the seat holds."""


@runtime_checkable
class TimedSeat(Protocol):
    """A seat whose turns can time out."""

    def set_timing(self, timing: Timing) -> None:
        """Called before each match, with what a view's clock leaves out, such as the margin."""


@runtime_checkable
class QueuedSeat(Protocol):
    """A seat whose turn may wait before its clock starts."""

    @property
    def queued(self) -> bool:
        """Whether the latest turn has yet to leave for the bot."""
