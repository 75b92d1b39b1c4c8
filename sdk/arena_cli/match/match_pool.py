"""Spreads a head-to-head's matches over processes, and gives its boards back in order."""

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
from arena_cli.match.match_process import referee_matches

Board: TypeAlias = tuple[LocalMatchResult, LocalMatchResult]

_REQUESTS_IN_FLIGHT: Final = 2
"""A referee has its next match queued, so that it never waits for this process."""
_MOST_BOARDS_AHEAD: Final = 256
"""How many boards may be begun past one that is unfinished."""
_WAKE_S: Final = 0.2
"""On Windows, Ctrl-C doesn't end a wait."""
_CLOSING_S: Final = 15


@dataclass
class _Referee:
    process: BaseProcess
    pipe: Connection
    halves: tuple[int, ...]
    requests: int = 0


def play_boards(head_to_head: HeadToHead, jobs: int) -> Generator[Board, None, None]:
    """Plays up to `jobs` matches at once. Closing the generator ends every process.

    Boards come in the order of their seeds, not as they finish: short matches are the lopsided
    ones, and a sequential test that saw those first would be misled.
    """
    referees: list[_Referee] = []
    try:
        jobs = min(jobs, 2 * head_to_head.boards)
        with _without_ctrl_c():
            for number in range(jobs):
                # A referee that keeps to one half needs four processes of bots, and not eight.
                odd_one = number == jobs - 1 and jobs % 2
                referees.append(_open(head_to_head, (0, 1) if odd_one else (number % 2,)))
        yield from _boards(head_to_head, referees)
    finally:
        with _without_ctrl_c():
            _close(referees)


def _boards(head_to_head: HeadToHead, referees: list[_Referee]) -> Iterator[Board]:
    upcoming = [0, 0]
    finished: dict[tuple[int, int], LocalMatchResult] = {}
    for board in range(head_to_head.boards):
        while (board, 0) not in finished or (board, 1) not in finished:
            _send_requests(referees, upcoming, min(head_to_head.boards, board + _MOST_BOARDS_AHEAD))
            ready = wait([referee.pipe for referee in referees], _WAKE_S)
            for played in (_receive(referee) for referee in referees if referee.pipe in ready):
                finished[played.board, played.half] = played
        yield finished.pop((board, 0)), finished.pop((board, 1))


def _send_requests(referees: list[_Referee], upcoming: list[int], end: int) -> None:
    """`upcoming` is, for each half, the first board that no referee has been given."""
    for held in range(_REQUESTS_IN_FLIGHT):
        for referee in referees:
            half = min(referee.halves, key=upcoming.__getitem__)
            if referee.requests == held and upcoming[half] < end:
                with suppress(ConnectionError):  # Reading from it will say that it is gone.
                    referee.pipe.send((upcoming[half], half))
                referee.requests += 1
                upcoming[half] += 1


def _receive(referee: _Referee) -> LocalMatchResult:
    try:
        answer: LocalMatchResult | ArenaError = referee.pipe.recv()
    except (EOFError, ConnectionError):
        raise ArenaError(
            "a referee's process was ended from outside. If memory ran out, lower --jobs."
        ) from None
    if isinstance(answer, ArenaError):
        raise answer
    referee.requests -= 1
    return answer


def _open(head_to_head: HeadToHead, halves: tuple[int, ...]) -> _Referee:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    # No daemon, as those can't start house/search's process. It ends when its pipe does.
    process = context.Process(target=referee_matches, args=(head_to_head, theirs))
    process.start()
    theirs.close()
    return _Referee(process, ours, halves)


def _close(referees: list[_Referee]) -> None:
    for referee in referees:
        referee.pipe.close()
    for referee in referees:
        referee.process.join(_CLOSING_S)
        referee.process.kill()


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
