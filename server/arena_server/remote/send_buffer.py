"""The outgoing messages of one connection of a remote bot."""

import asyncio

from arena.errors import ArenaError, LimitError

_FRAME_MESSAGES = 1024  # keeps a frame well under gRPC's 4 MiB
_UNREAD_MESSAGES = 32 * _FRAME_MESSAGES


class SendBuffer:
    """Collects encoded messages until the stream's one writer takes them as a frame."""

    def __init__(self) -> None:
        self.closed: asyncio.Future[ArenaError | None] = asyncio.get_running_loop().create_future()
        """Why the connection ended; `None` if the bot hung up."""
        self._outbox: list[bytes] = []
        self._filled = asyncio.Event()

    def send(self, message: bytes) -> None:
        self._outbox.append(message)
        if (waiting := len(self._outbox)) == 1:
            self._filled.set()
        elif waiting > _UNREAD_MESSAGES:
            self.close(LimitError(f"the bot left over {_UNREAD_MESSAGES:,} messages unread."))

    async def frame(self) -> bytes:
        """Waits for messages and joins them into a frame. Empty once the connection is closed."""
        await self._filled.wait()
        if self.closed.done():
            return b""
        frame = b"".join(self._outbox[:_FRAME_MESSAGES])
        del self._outbox[:_FRAME_MESSAGES]
        if not self._outbox:
            self._filled.clear()
        return frame

    def close(self, why: ArenaError | None) -> None:
        if not self.closed.done():
            self.closed.set_result(why)
            self._filled.set()
