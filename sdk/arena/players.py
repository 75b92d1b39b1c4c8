"""Calls a team's Python bot, and turns whatever it does into a move or a crash.

Nothing here knows how turns arrive, and nothing here may import gRPC or protobuf.
"""

import inspect
import reprlib
import sys
import threading
import traceback
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Final, Protocol, Self, TypeAlias

from arena.errors import InvalidError
from arena.printable import printable
from arena.results import DealResult, Fault, MatchResult, SeatNews
from scopone import Card, Cards, Move, Player, View

MAX_INSTANCES: Final = 4096
"""A match's result can be lost with a connection, so instances are kept in an LRU cache."""

_MAX_REASON: Final = 300
_HOOKS: Final = {DealResult: "deal_ended", MatchResult: "match_ended", Fault: "faulted"}


class SeatPlayer(Protocol):
    """An instance of a bot's class. It may also have `deal_ended`, `match_ended` and `faulted`."""

    def play(self, view: View, /) -> Move | Card: ...


BatchPlayer: TypeAlias = Callable[[list[View]], Iterable[Move | Card]]


@dataclass(frozen=True)
class Batch:
    """Marks a function as one that takes a list of views and returns a move for each."""

    play_batch: BatchPlayer


Playable: TypeAlias = Player | type[SeatPlayer] | Batch
"""Each form that a Python bot can have."""


@dataclass(frozen=True)
class Crash:
    """The bot has no move. `reason` is short, valid text, fit to be sent."""

    reason: str

    @classmethod
    def because(cls, reason: str) -> Self:
        """From text of any length, even with lone surrogates in it."""
        return cls(reason[:_MAX_REASON].encode(errors="backslashreplace").decode())


Answer: TypeAlias = Move | Card | Crash


def to_stderr(text: str) -> None:
    """Prints in one write, so that threads don't interleave, with control characters escaped."""
    print(printable(text, keep="\n\t") + "\n", end="", file=sys.stderr, flush=True)


def check_bot(bot: Any) -> None:
    """Raises `InvalidError` unless `bot` has one of the forms of `Playable`."""
    if isinstance(bot, type):
        play = getattr(bot, "play", None)
        if not callable(play):
            raise InvalidError(f"class {bot.__name__} needs a method `play(self, view)`.")
        _check_arguments(bot, 0, "is made once for each seat, so it must need no arguments")
    else:
        play = bot.play_batch if isinstance(bot, Batch) else bot
        if isinstance(play, type):
            raise InvalidError("a batch bot is a function `play_batch(views)`, not a class.")
        if not callable(play):
            raise InvalidError(
                "a bot is a function `play(view)` or a class with a `play` method, "
                f"not {reprlib.repr(play)}."
            )
        _check_arguments(play, 1, "must take one argument: the view, or a batch's views")
    if inspect.iscoroutinefunction(play):
        raise InvalidError("a bot is called as a plain function: write `def`, not `async def`.")


def _check_arguments(function: Callable[..., Any], count: int, rule: str) -> None:
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return  # Compiled code often has no signature to read.
    try:
        signature.bind(*[None] * count)
    except TypeError as error:
        name = getattr(function, "__name__", "the bot")
        raise InvalidError(f"`{name}` {rule} ({error}).") from None


class Players:
    """Runs one bot for all of its seats, and catches its exceptions, apart from Ctrl-C.

    Threads may share this. If it is `stateful`, calls for one seat must be made one at a time.
    """

    def __init__(self, bot: Playable, report: Callable[[str], None] = to_stderr) -> None:
        check_bot(bot)
        self.batched: Final = isinstance(bot, Batch)
        self.stateful: Final = isinstance(bot, type)
        self._bot: Any = bot.play_batch if isinstance(bot, Batch) else bot
        self._report = report
        self._instances: OrderedDict[tuple[str, int], SeatPlayer] = OrderedDict()
        self._lock = threading.Lock()

    def play(self, match_id: str, view: View) -> Answer:
        """The bot's answer to one turn. Whether a move is legal is for the referee to say."""
        if self.batched:
            return self.play_batch([view])[0]
        try:
            play = self._instance(match_id, view.seat).play if self.stateful else self._bot
            returned = play(view)
        except BaseException as error:
            return self._crash_for_exception(error)
        return self._checked(returned)

    def play_batch(self, views: Sequence[View]) -> list[Answer]:
        """A `batched` bot's answer to each view. If the call fails, it fails for all of them."""
        try:
            returned = self._bot(list(views))
            # A move is a tuple too, but not a list of moves.
            is_list = isinstance(returned, Iterable) and not isinstance(returned, Move | str)
            moves = list(returned) if is_list else None
        except BaseException as error:
            return [self._crash_for_exception(error)] * len(views)
        if moves is not None and len(moves) == len(views):
            return [self._checked(move) for move in moves]
        got = reprlib.repr(returned) if moves is None else f"a list of {len(moves)}"
        problem = f"the bot returned {got}: return a list of {len(views)}, one move for each view"
        return [self._crash_for_bad_answer(problem)] * len(views)

    def hears(self, kind: type[SeatNews]) -> bool:
        """Whether `tell` uses this kind of message, so that it is worth decoding."""
        return self.stateful and (kind is MatchResult or hasattr(self._bot, _HOOKS[kind]))

    def tell(self, news: SeatNews) -> None:
        """Calls the seat's hook if it has one. An exception there is shown, and costs no fault."""
        hook = _HOOKS[type(news)]
        if self.stateful and hasattr(self._bot, hook):
            try:
                getattr(self._instance(news.match_id, news.seat), hook)(news)
            except BaseException as error:
                self._crash_for_exception(error)
        if isinstance(news, MatchResult):
            with self._lock:
                self._instances.pop((news.match_id, news.seat), None)

    def _instance(self, match_id: str, seat: int) -> SeatPlayer:
        key = match_id, seat
        with self._lock:
            if key in self._instances:
                self._instances.move_to_end(key)
                return self._instances[key]
        made: SeatPlayer = self._bot()  # Outside the lock: it may be slow.
        with self._lock:
            self._instances[key] = made
            if len(self._instances) > MAX_INSTANCES:
                self._instances.popitem(last=False)
        return made

    def _checked(self, returned: object) -> Answer:
        if isinstance(returned, Move):
            if isinstance(returned.card, Card) and isinstance(returned.captured, Cards):
                return returned
        elif isinstance(returned, Card):
            return returned
        return self._crash_for_bad_answer(
            f"the bot returned {reprlib.repr(returned)}: return a Move from view.legal, or its Card"
        )

    def _crash_for_bad_answer(self, problem: str) -> Crash:
        self._report(problem)
        return Crash.because(problem)

    def _crash_for_exception(self, error: BaseException) -> Crash:
        # Only the main thread gets Ctrl-C. On any other, the bot has raised it by itself.
        on_main = threading.current_thread() is threading.main_thread()
        if isinstance(error, KeyboardInterrupt) and on_main:
            raise error
        self._report(bot_traceback(error, __file__))
        return Crash.because("".join(traceback.format_exception_only(error)).strip())


def bot_traceback(error: BaseException, caller: str) -> str:
    """The traceback without its first frames in the file `caller`, which are not the bot's."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == caller:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
