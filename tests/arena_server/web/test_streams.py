import asyncio
import socket
from contextlib import aclosing, asynccontextmanager

import uvicorn

from arena_core.base.limits import Limits
from arena_server.web.connection import connection_class
from arena_server.web.feeds import EventFeeds, event
from arena_server.web.streaming import LimitedStream, StreamSlots


class Ticker:
    """A source of the events that a test puts in."""

    def __init__(self):
        self.starts, self.stopped, self.queue = 0, asyncio.Event(), asyncio.Queue()

    async def __call__(self):
        self.starts += 1
        try:
            while True:
                yield event("tick", await self.queue.get())
        finally:
            self.stopped.set()


def test_spectators_share_one_source_which_waits_for_none_and_stops_with_the_last():
    async def watch():
        feeds, ticker = EventFeeds(), Ticker()
        quick, slow = feeds.follow("cup", ticker), feeds.follow("cup", ticker)
        async with aclosing(quick), aclosing(slow):
            assert await anext(quick) == await anext(slow)
            for number in range(50):
                ticker.queue.put_nowait(number)
                assert await anext(quick) == event("tick", number)[1]
            assert await anext(slow) == event("tick", 49)[1]
            assert (ticker.starts, ticker.stopped.is_set()) == (1, False)
        await ticker.stopped.wait()

    asyncio.run(asyncio.wait_for(watch(), 30))


@asynccontextmanager
async def connected_to(app, limits):
    config = uvicorn.Config(
        app, http=connection_class(limits), interface="asgi3", lifespan="off", log_config=None
    )
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as port:
        serving = asyncio.create_task(server.serve([port]))
        with socket.create_connection(port.getsockname()) as client:
            yield client
        server.should_exit = True
        await serving


def test_client_that_reads_nothing_is_dropped():
    async def stall():
        dropped = asyncio.Event()

        async def endless():
            try:
                while True:
                    yield bytes(1 << 20)
                    await asyncio.sleep(0)
            finally:
                dropped.set()

        app = LimitedStream(StreamSlots(1), endless(), "text/plain", {})
        async with connected_to(app, Limits(web_patience_s=0.2)) as client:
            client.sendall(b"GET / HTTP/1.1\r\nHost: arena\r\n\r\n")
            await dropped.wait()

    asyncio.run(asyncio.wait_for(stall(), 30))
