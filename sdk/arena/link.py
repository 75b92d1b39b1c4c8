"""A remote bot's stream to the server, opened again whenever it breaks.

This uses gRPC's blocking API. `grpc.aio` has a slightly shorter round trip, but wants one event
loop a process, and a bot may connect from any thread or run a loop of its own.
"""

import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Any, Final, TypeAlias

import grpc

from arena.endpoint import Endpoint
from arena.errors import ArenaError, UnavailableError
from arena.players import Answer
from arena.v1 import play_pb2, play_pb2_grpc
from arena.views import write_reply

WELCOME_S: Final = 15.0
_FIRST_BACKOFF_S: Final = 0.05
_LONGEST_BACKOFF_S: Final = 1.0
_POLL_S: Final = 0.05
_SEND_S: Final = 0.002

# A broken connection shows as any of the last three, depending on how and where it broke.
_TRANSIENT: Final = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}


class Outbox:
    """The replies of one connection.

    They are dropped when it ends, since a restarted server may give an old turn's id to a new turn.
    """

    def __init__(self) -> None:
        self.open = True
        self._sent = threading.Event()
        self._sent.set()
        self._replies: queue.SimpleQueue[tuple[int, Answer] | None] = queue.SimpleQueue()

    def reply(self, turn_id: int, answer: Answer) -> None:
        self._sent.clear()
        self._replies.put((turn_id, answer))

    def give_way(self) -> None:
        """Yields the GIL to the sending thread until the replies are sent, for 2 ms at most."""
        self._sent.wait(_SEND_S)

    def close(self) -> None:
        self.open = False
        self._replies.put(None)

    def frames(self, ready: play_pb2.Ready) -> Iterator[play_pb2.PlayRequest]:
        """`ready`, and then each time all the replies that are waiting."""
        yield play_pb2.PlayRequest(messages=[play_pb2.BotMessage(ready=ready)])
        frame = play_pb2.PlayRequest()
        while reply := self._replies.get():
            write_reply(frame.messages.add().reply, *reply)
            if self._replies.empty():
                yield frame
                self._sent.set()
                frame = play_pb2.PlayRequest()


Frame: TypeAlias = tuple[list[play_pb2.ArenaMessage], Outbox]
"""What the server sent together, and where the replies to it go."""


class Link:
    """One bot's connections, one after another, until `stop` is set or `close` is called."""

    def __init__(
        self,
        endpoint: Endpoint,
        ready: play_pb2.Ready,
        stop: threading.Event,
        on_status: Callable[[str], None],
    ) -> None:
        self._endpoint = endpoint
        self._ready = ready
        self._stop = stop
        self._on_status = on_status
        self._closed = False
        self._welcomes = 0

    def close(self) -> None:
        """Makes `frames` end soon. Any thread may call this."""
        self._closed = True

    @property
    def _stopped(self) -> bool:
        return self._closed or self._stop.is_set()

    def frames(self) -> Generator[Frame, None, None]:
        """Raises if the first connection fails, or if the server refuses the bot permanently."""
        backoff_s = _FIRST_BACKOFF_S
        while not self._stopped:
            welcomes = self._welcomes
            try:
                yield from self._connection()
                problem, transient = self._no_answer("ended the stream"), True
            except grpc.RpcError as error:
                problem, transient = self._endpoint.error(error), error.code() in _TRANSIENT
            except UnavailableError as error:
                problem, transient = error, True
            if self._stopped:
                return
            if not (transient and self._welcomes):
                raise problem
            if self._welcomes > welcomes:
                self._on_status(f"connection lost, reconnecting: {problem}")
                backoff_s = _FIRST_BACKOFF_S
            self._stop.wait(backoff_s)
            backoff_s = min(2 * backoff_s, _LONGEST_BACKOFF_S)

    def _connection(self) -> Iterator[Frame]:
        # A new channel each time: an old one would wait out its own, ever longer, backoff.
        with self._endpoint.channel() as channel, closing(Outbox()) as outbox:
            call = play_pb2_grpc.PlayServiceStub(channel).Play(
                outbox.frames(self._ready), metadata=self._endpoint.metadata
            )
            welcomed, timed_out = threading.Event(), threading.Event()
            args = call, welcomed, timed_out
            threading.Thread(target=self._watch, args=args, name="arena-link", daemon=True).start()
            try:
                for frame in call:
                    messages = frame.messages[:]
                    if not welcomed.is_set() and self._find_welcome(messages):
                        welcomed.set()
                    yield messages, outbox
            except grpc.RpcError:
                if timed_out.is_set():
                    raise self._no_answer(f"didn't answer within {WELCOME_S:g} s") from None
                raise
            finally:
                call.cancel()

    def _find_welcome(self, messages: list[play_pb2.ArenaMessage]) -> bool:
        for message in messages:
            if message.HasField("welcome"):
                self._welcomes += 1
                self._on_status(f"connected as {message.welcome.bot} to {self._endpoint.address}")
                if message.welcome.note:
                    self._on_status(message.welcome.note)
                return True
        return False

    def _watch(self, call: Any, welcomed: threading.Event, timed_out: threading.Event) -> None:
        """Cancels the call, and so wakes its reader, on a stop or when no welcome comes."""
        deadline = time.monotonic() + WELCOME_S
        while call.is_active() and not self._stopped:
            if not welcomed.is_set() and time.monotonic() > deadline:
                timed_out.set()
                break
            self._stop.wait(_POLL_S)
        call.cancel()

    def _no_answer(self, what: str) -> ArenaError:
        return UnavailableError(
            f"the server at {self._endpoint.address} {what}. Check that an arena is running there."
        )
