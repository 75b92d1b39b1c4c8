"""A seat held by one of the user's own bots, which keeps what explains its faults."""

import asyncio
from dataclasses import dataclass
from typing import Final

from arena.errors import InvalidError
from arena_core.base.limits import Limits
from arena_core.processes.driver import Starter
from arena_core.processes.output import OutputBuffer
from arena_core.processes.supervised import SupervisedProcess
from arena_core.referee.clock import RefereeClock
from arena_core.referee.seat import Faulted, FaultKind, Notice
from arena_core.seats.stdio import StartFailure, StdioSeat

_TRACEBACK: Final = "Traceback (most recent call last):"
_LAST_LINES: Final = 20
_TRACEBACK_LINES: Final = 60
_LINE_CHARS: Final = 400
_FINISH_S: Final = 2.0


@dataclass(frozen=True)
class FaultReport:
    kind: FaultKind
    detail: str
    output: str
    """The traceback, or else the last that the bot printed."""
    match_id: str
    seat: int
    at_s: float
    """On the referee's clock."""


class Transcript(OutputBuffer):
    """Only what the bot itself has printed, since it was last taken."""

    def note(self, text: str) -> None:
        pass

    def take(self) -> str:
        text = self.text()
        self._head.clear()
        self._tail.clear()
        self._dropped = 0
        return text


class LocalSeat(StdioSeat):
    """`fault_reports` are the faults of its latest match."""

    output: Transcript

    def __init__(self, start: Starter, number: int, clock: RefereeClock, limits: Limits) -> None:
        self.fault_reports: Final[list[FaultReport]] = []
        super().__init__(start, number, StartFailure(), clock, limits)
        self.output = Transcript(limits.output_kib * 1024)

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        self.fault_reports.clear()
        return await super().join_match(match_id, bot_seed)

    async def get_ready(self, name: str, match_id: str) -> None:
        """Starts the bot, unless it is running. A tournament would forfeit where this raises."""
        if await self.join_match(match_id, b"") and self._driver:
            cause = (await self._driver.stop()).cause
            said = output_tail(self.output.text()) or "To find out why, give it to `arena check`."
            raise InvalidError(f"{name} didn't start: {cause}\n{said}")

    def tell(self, notice: Notice) -> None:
        if isinstance(notice, Faulted):
            said = output_tail(self.output.text())
            place = (self._match_id, self._number, self._clock.now())
            self.fault_reports.append(FaultReport(notice.kind, notice.detail, said, *place))
        super().tell(notice)

    async def finish(self) -> None:
        """Ends the bot's stdin and lets it exit. `leave` would kill it with its result unread."""
        if self._driver and isinstance(process := self._driver.process, SupervisedProcess):
            process.close_stdin()
            await asyncio.wait([process.ended], timeout=_FINISH_S)


def output_tail(output: str) -> str:
    """The end of a bot's output: from the start of a traceback, if one is near."""
    lines = output.rstrip().expandtabs(4).splitlines()[-_TRACEBACK_LINES:]
    start = next((at for at, line in enumerate(lines) if _TRACEBACK in line), -_LAST_LINES)
    return "\n".join(line[:_LINE_CHARS] for line in lines[start:])
