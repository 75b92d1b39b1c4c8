"""How clients share the site, so that none can keep the others out.

An address has no limit of its own, since a whole venue may share it. It yields only to others.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from functools import lru_cache
from ipaddress import IPv6Address, IPv6Network
from typing import TypeVar
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

T = TypeVar("T")

_REQUESTS_AT_ONCE = 6  # what one browser sends


def address_of(client: tuple[str, int] | None) -> str:
    """One machine can use any address of its IPv6 /64, so those count as one."""
    return _network_of(client[0] if client else "")


@lru_cache(maxsize=2048)
def _network_of(host: str) -> str:
    try:
        ip = IPv6Address(host)
    except ValueError:
        return host
    return str(ip.ipv4_mapped or IPv6Network((int(ip), 64), strict=False))


def choose_eviction(by_arrival: Sequence[T], address: Callable[[T], str]) -> T:
    """The newest of those whose address holds the most."""
    held = Counter(map(address, by_arrival))
    return max(reversed(by_arrival), key=lambda each: held[address(each)])


class PerAddressLimit:
    """Works on a few requests of each address at a time, so that a flood queues behind itself."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._semaphores = WeakValueDictionary[str, asyncio.Semaphore]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        address = address_of(scope["client"])
        semaphore = self._semaphores.setdefault(address, asyncio.Semaphore(_REQUESTS_AT_ONCE))
        async with AsyncExitStack() as slot:

            async def sending(message: Message) -> None:
                await slot.aclose()  # so that a stream or a slow reader holds none
                await send(message)

            async def receiving_form() -> Message:
                await slot.aclose()  # nor does a slow upload
                message = await receive()
                if not message.get("more_body"):
                    await slot.enter_async_context(semaphore)
                return message

            await slot.enter_async_context(semaphore)
            if scope["method"] == "POST":  # asking whether it has gone would drop part of its body
                await self._app(scope, receiving_form, sending)
            elif not await Request(scope, receive).is_disconnected():
                await self._app(scope, receive, sending)
