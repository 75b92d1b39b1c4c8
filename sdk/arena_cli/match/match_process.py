"""A process that referees a head-to-head's matches, one at a time, as its parent asks for them.

Each half has four seats of its own, which last for the whole run. So a bot starts only once, and
yet no process of it ever sees both matches of a board.
"""

import asyncio
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Final

from arena.errors import ArenaError, InvalidError
from arena_cli.local.runner import LocalRunner
from arena_cli.local.seat import LocalSeat
from arena_cli.match.bot_stats import BotStats, stats_of
from arena_cli.match.head_to_head import HeadToHead, LocalMatchResult
from arena_core.match_log.lines import local_match_line
from arena_core.referee.match import Match
from arena_core.referee.plan import MatchPlan
from arena_core.referee.record import MatchRecord
from arena_core.referee.seat import Seat

_OUTPUT_WAIT_S: Final = 0.02
"""A result has no reply to wait for. What a bot prints later than this goes with its next match."""


def referee_matches(head_to_head: HeadToHead, parent: Connection) -> None:
    """Answers each (board, half) with a result or an `ArenaError`, until the pipe is closed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(asyncio.CancelledError, ConnectionError):
        asyncio.run(_serve(head_to_head, parent))


async def _serve(head_to_head: HeadToHead, parent: Connection) -> None:
    async with LocalRunner(head_to_head.timing) as runner:
        playing = asyncio.current_task()
        assert playing is not None
        requests = _requests(parent, playing)
        halves = [
            [runner.seat(bot, n) for n, bot in enumerate(head_to_head.seated(half))]
            for half in (0, 1)
        ]
        try:
            while True:
                board, half = await requests.get()
                parent.send(
                    await _play(head_to_head, head_to_head.plan(board, half), halves[half], runner)
                )
        finally:  # a sequential test ends at a board that nobody knew would be the last
            await _finish([*halves[0], *halves[1]])


async def _play(
    head_to_head: HeadToHead, plan: MatchPlan, seats: Sequence[Seat], runner: LocalRunner
) -> LocalMatchResult | ArenaError:
    try:
        await _start_bots(plan, seats)
        record = await Match(plan, seats, head_to_head.timing, runner.clock).play()
        if plan.board == head_to_head.boards - 1:
            await _finish(seats)
        elif head_to_head.keep_output:
            await asyncio.sleep(_OUTPUT_WAIT_S)
        return _result(head_to_head, record, seats)
    except ArenaError as error:
        return InvalidError(str(error))


def _requests(parent: Connection, playing: asyncio.Task[None]) -> asyncio.Queue[tuple[int, int]]:
    """The pipe's end, whether the parent closed it or died, cancels even a match in progress."""
    loop, requests = asyncio.get_running_loop(), asyncio.Queue[tuple[int, int]]()

    def listen() -> None:
        with suppress(RuntimeError):  # The loop may have closed first.
            with suppress(EOFError, OSError):
                while True:
                    loop.call_soon_threadsafe(requests.put_nowait, parent.recv())
            loop.call_soon_threadsafe(playing.cancel)

    threading.Thread(target=listen, daemon=True).start()
    return requests


async def _start_bots(plan: MatchPlan, seats: Sequence[Seat]) -> None:
    """One at a time, as they share one core. Raises if a bot can't start."""
    for bot, seat in zip(plan.seats, seats, strict=True):
        if isinstance(seat, LocalSeat):
            await seat.get_ready(bot, plan.id)


async def _finish(seats: Sequence[Seat]) -> None:
    """Gives the bots time to act on their last result."""
    await asyncio.gather(*(seat.finish() for seat in seats if isinstance(seat, LocalSeat)))


def _result(
    head_to_head: HeadToHead, record: MatchRecord, seats: Sequence[Seat]
) -> LocalMatchResult:
    plan, score = record.plan, record.outcome.score
    sides = (plan.half, 1 - plan.half)
    (first, first_said), (second, second_said) = (
        _side(record, head_to_head.seats_of(side), seats) for side in sides
    )
    hashes = [head_to_head.hashes[side] for side in sides]
    hashes += [None, None] if head_to_head.partner else hashes
    return LocalMatchResult(
        board=plan.board,
        half=plan.half,
        match_id=plan.id,
        score=(score[sides[0]], score[sides[1]]),
        stats=(first, second),
        log_line=local_match_line(record, head_to_head.timing, hashes)
        if head_to_head.keep_log
        else b"",
        output=(first_said, second_said) if head_to_head.keep_output else ("", ""),
    )


def _side(record: MatchRecord, held: Sequence[int], seats: Sequence[Seat]) -> tuple[BotStats, str]:
    """The stats of the bot that held these seats, and what it printed."""
    own = [seat for number in held if isinstance(seat := seats[number], LocalSeat)]
    output = "".join(f"{text.rstrip()}\n" for each in own if (text := each.output.take()))
    fault_reports = [report for each in own for report in each.fault_reports]
    return stats_of(record, held, fault_reports, output), output
