"""The site's calls to the gRPC API. Each carries the credential that a user sent, and no other."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from arena.client import Client
from arena.endpoint import Endpoint

T = TypeVar("T")

_CALLS_AT_ONCE = 16


class ApiLink:
    def __init__(self, address: str) -> None:
        self._address = address
        # Its own threads, so that waiting for the API holds up no public page.
        self._threads = ThreadPoolExecutor(_CALLS_AT_ONCE, "api-call")

    async def ask(self, credential: str, calls: Callable[[Client], T]) -> T:
        def work() -> T:
            # Given only an address, a client would look in the data folder for a token.
            with Client(Endpoint(self._address, credential)) as client:
                return calls(client)

        return await asyncio.wrap_future(self._threads.submit(work))
