"""Server-sent events, made once for everyone who watches the same thing, and only while one does.

Every event is a whole snapshot, so nothing queues for a slow spectator: it skips to the latest.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable, Hashable
from contextlib import aclosing, suppress
from typing import TypeAlias

Event: TypeAlias = tuple[str, bytes]
Source: TypeAlias = Callable[[], AsyncGenerator[Event]]

_GREETING = b"retry: 2000\n\n"
# Proxies close a stream that is silent for long, and only a write finds a vanished spectator.
_HEARTBEAT, _HEARTBEAT_S = b":\n\n", 15


def event(name: str, data: object) -> Event:
    return name, f"event: {name}\ndata: {json.dumps(data, separators=(',', ':'))}\n\n".encode()


class _Feed:
    def __init__(self, source: Source) -> None:
        self.watchers = 0
        self.latest: dict[str, bytes] = {}
        self.changed = asyncio.Event()
        self.making = asyncio.create_task(self._make(source))
        self.making.add_done_callback(lambda _: self.changed.set())

    async def _make(self, source: Source) -> None:
        async with aclosing(source()) as events:
            async for name, data in events:
                self.latest[name] = data
                self.changed.set()
                self.changed = asyncio.Event()


class EventFeeds:
    def __init__(self) -> None:
        self._feeds: dict[Hashable, _Feed] = {}

    async def follow(self, key: Hashable, source: Source) -> AsyncGenerator[bytes]:
        """The stream for one spectator. `source` is started unless `key` has a feed already."""
        feed = self._feeds.get(key)
        if feed is None or feed.making.done():
            feed = self._feeds[key] = _Feed(source)
        feed.watchers += 1
        try:
            yield _GREETING
            sent: dict[str, bytes] = {}
            while True:
                if updates := [
                    data for name, data in feed.latest.items() if sent.get(name) != data
                ]:
                    sent = dict(feed.latest)
                    yield b"".join(updates)
                elif feed.making.done():
                    feed.making.result()
                    return
                elif not await _changes_before_heartbeat(feed.changed):
                    yield _HEARTBEAT
        finally:
            feed.watchers -= 1
            if not feed.watchers:
                feed.making.cancel()
                if self._feeds.get(key) is feed:
                    del self._feeds[key]


async def _changes_before_heartbeat(change: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(_HEARTBEAT_S):
            await change.wait()
    return change.is_set()
