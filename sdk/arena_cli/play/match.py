"""One match between a person and three bots, under the same referee as any other."""

import asyncio
import signal
from collections.abc import Awaitable, Mapping
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

from arena.printable import printable
from arena_cli.local.prepared_bot import PreparedBot
from arena_cli.local.runner import LocalRunner
from arena_cli.local.seat import FaultReport, LocalSeat
from arena_cli.play.human_seat import HumanSeat
from arena_cli.terminal.game_text import side_name
from arena_core.referee.match import Match
from arena_core.referee.plan import MatchPlan, Timing
from arena_core.referee.record import MatchRecord
from arena_core.referee.seat import Answer, Faulted, Notice, Seat
from scopone import Rules, View


@dataclass(frozen=True)
class HumanMatchResult:
    record: MatchRecord
    left: bool
    """The person left before the end, which the record counts as a forfeit."""
    interrupted: bool
    fault_reports: list[tuple[int, FaultReport]]
    """The bots' faults, each with its seat."""


def play_with(
    bots: Mapping[int, PreparedBot], rules: Rules, seed: bytes, timing: Timing, console: Console
) -> HumanMatchResult:
    """Plays a match with the person in the seat that `bots` leaves free."""
    names = tuple(bots[seat].name if seat in bots else "you" for seat in range(4))
    plan = MatchPlan(
        id="play",
        tournament="",
        round=1,
        pairing=0,
        board=0,
        half=0,
        attempt=1,
        duplicate=False,
        entrants=(side_name(0, names), side_name(1, names)),
        seats=names,
        rules=rules,
        seed=seed,
    )
    return asyncio.run(_play(plan, bots, timing, console))


async def _play(
    plan: MatchPlan, bots: Mapping[int, PreparedBot], timing: Timing, console: Console
) -> HumanMatchResult:
    person = HumanSeat(plan.seats, console)
    async with LocalRunner(timing) as runner:
        seats = {number: runner.seat(bot, number) for number, bot in bots.items()}
        local = {number: seat for number, seat in seats.items() if isinstance(seat, LocalSeat)}
        for number, seat in local.items():
            await seat.get_ready(plan.seats[number], plan.id)

        all_seats: list[Seat] = [
            _FaultAnnouncingSeat(seats[n], f"seat {n} ({printable(name, keep='')})", console)
            if n in seats
            else person
            for n, name in enumerate(plan.seats)
        ]
        # asyncio's own handler would only ask the task to stop, which `input` doesn't notice.
        usual = signal.signal(signal.SIGINT, person.interrupt)
        try:
            record = await Match(plan, all_seats, timing, runner.clock).play()
        finally:
            signal.signal(signal.SIGINT, usual)
        await asyncio.gather(*(seat.finish() for seat in local.values()))
    fault_reports = [
        (number, each) for number, seat in local.items() for each in seat.fault_reports
    ]
    return HumanMatchResult(record, person.left, person.interrupted, fault_reports)


@dataclass(frozen=True)
class _FaultAnnouncingSeat:
    """A bot whose faults are called out. Their details wait, as they may name its cards."""

    seat: Seat
    who: str
    console: Console

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        return await self.seat.join_match(match_id, bot_seed)

    def ask(self, view: View) -> Awaitable[Answer]:
        return self.seat.ask(view)

    def tell(self, notice: Notice) -> None:
        if isinstance(notice, Faulted):
            call = (
                f"! fault {notice.faults} by {self.who}: {notice.kind}. The referee moves for it."
            )
            self.console.print(Text(call, "bold red"))
        self.seat.tell(notice)

    async def leave(self) -> None:
        await self.seat.leave()
