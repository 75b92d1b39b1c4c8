"""Answers that go on for a while, of which only so many may be open."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from arena.errors import ArenaError, LimitError
from arena_server.web.fair_share import address_of, choose_eviction


@dataclass(frozen=True, eq=False)
class _Holder:
    address: str
    hang_up: Callable[[], None]


class StreamSlots:
    def __init__(self, most: int) -> None:
        self._most = most
        self._holders: list[_Holder] = []

    @contextmanager
    def one(self, scope: Scope) -> Iterator[None]:
        """When all are taken, an address that holds more than its share loses one."""
        holder = _Holder(address_of(scope["client"]), scope["state"]["hang_up"])
        self._holders.append(holder)
        if len(self._holders) > self._most:
            self._holders.remove(
                evicted := choose_eviction(self._holders, lambda each: each.address)
            )
            if evicted is holder:
                raise LimitError(
                    f"{self._most:,} live pages and downloads are open, the limit web_streams. "
                    "Try again in a moment."
                )
            evicted.hang_up()
        try:
            yield
        finally:
            if holder in self._holders:
                self._holders.remove(holder)


class LimitedStream(Response):
    """Its head waits for the first piece, so that an early error gets a status of its own."""

    def __init__(
        self,
        slots: StreamSlots,
        pieces: AsyncGenerator[bytes],
        media_type: str,
        headers: Mapping[str, str],
    ) -> None:
        self._slots = slots
        self._pieces = pieces
        self.media_type = media_type
        self.init_headers(headers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._slots.one(scope):
            sending = asyncio.create_task(self._send(send, head_only=scope["method"] == "HEAD"))
            leaving = asyncio.create_task(_disconnect(receive))
            try:
                await asyncio.wait([sending, leaving], return_when=asyncio.FIRST_COMPLETED)
            finally:
                leaving.cancel()
                sending.cancel()
                with suppress(asyncio.CancelledError):
                    await sending

    async def _send(self, send: Send, head_only: bool) -> None:
        async with aclosing(self._pieces) as pieces:
            piece = await anext(pieces, None)
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            while piece is not None and not head_only:
                await send({"type": "http.response.body", "body": piece, "more_body": True})
                try:
                    piece = await anext(pieces, None)
                except ArenaError:
                    return  # An answer that is left unfinished tells the client it is not whole.
        await send({"type": "http.response.body", "body": b""})


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
