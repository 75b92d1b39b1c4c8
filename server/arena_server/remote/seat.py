"""A seat held by a remote bot, and the time that such a bot may be away."""

import asyncio

from arena_core.referee.clock import RefereeClock
from arena_core.referee.plan import Timing
from arena_core.referee.seat import Answer, FaultKind, Notice
from arena_core.seats.turn_queue import Turn
from arena_server.remote.registry import RemoteBot
from arena_server.remote.wire import WireEncoder
from scopone import Clock, View


class AbsenceAllowance:
    """A remote bot's allowance for being away during one pairing.

    It runs down only while the bot holds a seat of the pairing and is not connected. `grace_s` is
    on top of it, until the bot first connects to this server.
    """

    def __init__(self, bot: RemoteBot, clock: RefereeClock, away_s: float, grace_s: float) -> None:
        self.bot = bot
        self.clock = clock
        self.start_failure: str | None = None
        """Set, for good, when the allowance is used up."""
        self._away_s = away_s
        self._left_s = away_s + grace_s
        self._away_since_s: float | None = None
        self._seats: set[RemoteSeat] = set()
        self._settled = asyncio.Event()

    def join(self, seat: "RemoteSeat") -> None:
        self._seats.add(seat)
        self.bot.watchers.add(self._update)
        self._update()

    def leave(self, seat: "RemoteSeat") -> None:
        self._seats.discard(seat)
        if not self._seats:
            self.bot.watchers.discard(self._update)
        self._update()

    async def settled(self) -> None:
        """Waits until the bot is either here or absent for good."""
        await self._settled.wait()

    def _update(self) -> None:
        now_s = self.clock.now()
        was_away = self._away_since_s is not None
        if self._away_since_s is not None:
            self._left_s -= now_s - self._away_since_s
        if self.bot.has_connected:
            self._left_s = min(self._left_s, self._away_s)
        if was_away and self._left_s <= 0 and self.start_failure is None:
            self.start_failure = f"away for more than {self._away_s:g} s of this pairing"
            for seat in self._seats:
                seat.give_up(self.start_failure)

        away = bool(self._seats) and self.bot.connection is None and self.start_failure is None
        self._away_since_s = now_s if away else None
        if not away:
            self._settled.set()
        elif not was_away:
            self._settled.clear()
            self.clock.call_at(now_s + self._left_s + 1e-6, self._update)


class RemoteSeat:
    """One of the seats that a remote bot's stream carries."""

    def __init__(self, allowance: AbsenceAllowance, number: int, *, practice: bool) -> None:
        self._allowance = allowance
        self._bot = allowance.bot
        self._number = number
        self._practice = practice
        self._margin_ms = 0
        self._encoder = WireEncoder("", number)
        self._turn: Turn | None = None
        self._new_future = asyncio.get_running_loop().create_future
        allowance.join(self)

    def set_timing(self, timing: Timing) -> None:
        self._margin_ms = timing.margin_ms

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        self._encoder = WireEncoder(match_id, self._number)
        await self._allowance.settled()
        return self._allowance.start_failure

    def ask(self, view: View) -> asyncio.Future[Answer]:
        assert view.clock is not None
        turn = self._turn = Turn(
            view, view.clock, self._send, self._new_future(), self._practice, self._margin_ms
        )
        if self._allowance.start_failure is None:
            self._bot.turn_queue.ask(turn)
        else:
            self.give_up(self._allowance.start_failure)
        return turn.answer

    @property
    def queued(self) -> bool:
        return self._turn is not None and self._turn.id is None

    def tell(self, notice: Notice) -> None:
        self._bot.send(self._encoder.notice(notice))

    async def leave(self) -> None:
        self._allowance.leave(self)
        self._turn = None  # it refers back to this seat, and the collector seldom runs

    def give_up(self, start_failure: str) -> None:
        if self._turn is not None:
            self._turn.fail(self._allowance.clock.now(), FaultKind.ABSENT, start_failure)

    def _send(self, turn_id: int, clock: Clock, view: View) -> None:
        self._bot.send(self._encoder.turn(turn_id, clock, view))
