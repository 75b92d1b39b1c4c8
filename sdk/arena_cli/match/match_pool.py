"""Spreads a duel over processes, and gives its boards back in order."""

import multiprocessing
import signal
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Final, TypeAlias

from arena.errors import ArenaError
from arena_cli.match.head_to_head import HeadToHead, LocalMatchResult
from arena_cli.match.match_process import run_table

Board: TypeAlias = tuple[LocalMatchResult, LocalMatchResult]

_ORDERS: Final = 2
"""A table has its next match in hand, so that it never waits for this process."""
_LEAD: Final = 256
"""How many boards may be begun past one that is unfinished."""
_WAKE_S: Final = 0.2
"""On Windows, Ctrl-C doesn't end a wait."""
_CLOSING_S: Final = 15


@dataclass
class _Table:
    process: BaseProcess
    pipe: Connection
    halves: tuple[int, ...]
    orders: int = 0


def play_boards(head_to_head: HeadToHead, jobs: int) -> Generator[Board, None, None]:
    """Plays up to `jobs` matches at once. Closing the generator ends every process.

    Boards come in the order of their seeds, not as they finish: short matches are the lopsided
    ones, and a sequential test that saw those first would be misled.
    """
    tables: list[_Table] = []
    try:
        jobs = min(jobs, 2 * head_to_head.boards)
        with _without_ctrl_c():
            for number in range(jobs):
                # A table that keeps to one half needs four processes of bots, and not eight.
                odd_one = number == jobs - 1 and jobs % 2
                tables.append(_open(head_to_head, (0, 1) if odd_one else (number % 2,)))
        yield from _boards(head_to_head, tables)
    finally:
        with _without_ctrl_c():
            _close(tables)


def _boards(head_to_head: HeadToHead, tables: list[_Table]) -> Iterator[Board]:
    upcoming = [0, 0]
    finished: dict[tuple[int, int], LocalMatchResult] = {}
    for board in range(head_to_head.boards):
        while (board, 0) not in finished or (board, 1) not in finished:
            _give_orders(tables, upcoming, min(head_to_head.boards, board + _LEAD))
            ready = wait([table.pipe for table in tables], _WAKE_S)
            for played in (_receive(table) for table in tables if table.pipe in ready):
                finished[played.board, played.half] = played
        yield finished.pop((board, 0)), finished.pop((board, 1))


def _give_orders(tables: list[_Table], upcoming: list[int], end: int) -> None:
    """`upcoming` is, for each half, the first board that no table has been given."""
    for held in range(_ORDERS):
        for table in tables:
            half = min(table.halves, key=upcoming.__getitem__)
            if table.orders == held and upcoming[half] < end:
                with suppress(ConnectionError):  # Reading from it will say that it is gone.
                    table.pipe.send((upcoming[half], half))
                table.orders += 1
                upcoming[half] += 1


def _receive(table: _Table) -> LocalMatchResult:
    try:
        answer: LocalMatchResult | ArenaError = table.pipe.recv()
    except (EOFError, ConnectionError):
        raise ArenaError(
            "a referee's process was ended from outside. If memory ran out, lower --jobs."
        ) from None
    if isinstance(answer, ArenaError):
        raise answer
    table.orders -= 1
    return answer


def _open(head_to_head: HeadToHead, halves: tuple[int, ...]) -> _Table:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=run_table, args=(head_to_head, theirs), daemon=True)
    process.start()
    theirs.close()
    return _Table(process, ours, halves)


def _close(tables: list[_Table]) -> None:
    for table in tables:
        table.pipe.close()
    for table in tables:
        table.process.join(_CLOSING_S)
        table.process.kill()


@contextmanager
def _without_ctrl_c() -> Iterator[None]:
    """A process started meanwhile inherits this, and so can't be interrupted as it loads."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
