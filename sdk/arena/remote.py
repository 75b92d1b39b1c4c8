"""`connect`: plays a Python bot on an arena, from the team's own machine."""

import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Final, TypeAlias, cast

from arena.crew import Crew  # noqa: F401  (release 0.1 had this name here)
from arena.endpoint import find_endpoint
from arena.errors import InvalidError
from arena.link import Frame, Link, Outbox
from arena.messages import to_message
from arena.players import Batch, BatchPlayer, Playable, Players, to_stderr
from arena.results import DealResult, MatchResult, SeatNews
from arena.thread_pool import KeyedThreadPool, Task
from arena.v1 import play_pb2
from arena.views import read_deal_result, read_fault, read_match_result, read_view

OnStatus: TypeAlias = Callable[[str], None]

# On Windows, Ctrl-C doesn't interrupt a wait that has no timeout.
_INTERRUPT_S: Final = 0.2


def connect(
    bot: Playable | BatchPlayer,
    *,
    name: str,
    capacity: int = 1,
    batch: bool = False,
    server: str | None = None,
    token: str | None = None,
    tls: bool | None = None,
    ca: str | os.PathLike[str] | None = None,
    stop: threading.Event | None = None,
    on_status: OnStatus | None = None,
) -> None:
    """Plays as the remote bot `name` until Ctrl-C, or until `stop` is set.

    `bot` is a function `play(view)`, a class with a `play` method, what `load_bot` returns or,
    with `batch`, a function `play_batch(views)`. It is given up to `capacity` turns at once: in
    one list if it is a batch bot, and otherwise each on a thread. A batch bot, and any bot of
    capacity 1, runs on the calling thread.

    Status lines go to `on_status`, by default stderr. An exception in the bot prints its
    traceback and costs one fault. A lost connection is made again, however long that takes.

    Raises an `ArenaError` if the first connection fails or the server later refuses the bot:
    `ReplacedError` when a newer connection has taken its name.
    """
    if type(capacity) is not int or capacity < 1:
        raise InvalidError(f"capacity must be a whole number, 1 or more, not {capacity!r}.")
    if batch and not isinstance(bot, Batch):
        bot = Batch(cast(BatchPlayer, bot))
    players = Players(cast(Playable, bot))
    ready = to_message(play_pb2.Ready, name=name, capacity=capacity)
    on_status = on_status or to_stderr
    link = Link(find_endpoint(server, token, tls, ca), ready, stop or threading.Event(), on_status)
    with suppress(KeyboardInterrupt), closing(link):
        if players.batched:
            _play_in_batches(link, players, on_status)
        elif capacity == 1:
            _play_in_turn(link, players, on_status)
        else:
            _play_on_threads(link, players, on_status, capacity)


def _play_in_turn(link: Link, players: Players, on_status: OnStatus) -> None:
    with closing(link.frames()) as frames:
        for messages, outbox in frames:
            for _, work in _tasks((messages, outbox), players, on_status):
                work()
            # No turn comes until this reply is in, and starting to read would hold it up.
            outbox.give_way()


def _play_on_threads(link: Link, players: Players, on_status: OnStatus, capacity: int) -> None:
    with closing(KeyedThreadPool(capacity)) as pool, closing(link.frames()) as frames:
        for frame in frames:
            pool.submit(list(_tasks(frame, players, on_status)))


def _tasks(frame: Frame, players: Players, on_status: OnStatus) -> Iterator[Task]:
    """The calls to the bot that a frame asks for. Those to one instance share a key."""
    messages, outbox = frame
    for message in messages:
        if message.HasField("turn"):
            turn = message.turn
            key = (turn.match_id, turn.view.seat) if players.stateful else None
            yield key, partial(_answer, players, turn, outbox)
        elif news := _notification(message, players, on_status):
            yield (news.match_id, news.seat), partial(players.tell, news)


def _answer(players: Players, turn: play_pb2.Turn, outbox: Outbox) -> None:
    # If its connection has gone, the turn will be sent again on the next.
    if outbox.open:
        outbox.reply(turn.id, players.play(turn.match_id, read_view(turn)))


def _notification(
    message: play_pb2.ArenaMessage, players: Players, on_status: OnStatus
) -> SeatNews | None:
    """The result or fault in `message`, if the bot has a hook for it. Faults are always shown."""
    match message.WhichOneof("kind"):
        case "deal_result" if players.hears(DealResult):
            return read_deal_result(message.deal_result)
        case "match_result" if players.hears(MatchResult):
            return read_match_result(message.match_result)
        case "fault":
            fault = read_fault(message.fault)
            on_status(str(fault))
            return fault if players.hears(type(fault)) else None
    return None


def _play_in_batches(link: Link, players: Players, on_status: OnStatus) -> None:
    for frames in _read_in_batches(link.frames()):
        turns: list[tuple[play_pb2.Turn, Outbox]] = []
        for messages, outbox in frames:
            for message in messages:
                if not message.HasField("turn"):
                    _notification(message, players, on_status)
                elif outbox.open:
                    turns.append((message.turn, outbox))
        if turns:
            answers = players.play_batch([read_view(turn) for turn, _ in turns])
            for (turn, outbox), answer in zip(turns, answers, strict=True):
                outbox.reply(turn.id, answer)


def _read_in_batches(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """Each time, every frame that has come since the last; a thread reads while the bot thinks."""
    inbox: queue.SimpleQueue[Frame | BaseException | None] = queue.SimpleQueue()

    def read() -> None:
        try:
            for frame in frames:
                inbox.put(frame)
            inbox.put(None)
        except BaseException as error:
            inbox.put(error)

    threading.Thread(target=read, name="arena-reader", daemon=True).start()
    waiting: list[Frame] = []
    while True:
        try:
            item = inbox.get(timeout=_INTERRUPT_S)
        except queue.Empty:
            continue
        if item is None:
            return
        if isinstance(item, BaseException):
            raise item
        waiting.append(item)
        if inbox.empty():
            yield waiting
            waiting = []
