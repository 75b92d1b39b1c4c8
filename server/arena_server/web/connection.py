"""An HTTP connection that a slow, vanished or greedy client can't keep."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

from arena_core.base.limits import Limits
from arena_server.web.fair_share import address_of, choose_eviction

_CONNECTIONS_BESIDE_STREAMS = 300


def connection_class(limits: Limits) -> type[H11Protocol]:
    """A request finds its connection's `hang_up` in `scope["state"]`."""

    class Connection(H11Protocol):
        _write_timeout: asyncio.TimerHandle | None = None
        _idle_timeout: asyncio.TimerHandle | None = None

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self.app_state = {"hang_up": self._hang_up}
            self._await_request()
            by_arrival.append(self)
            if len(by_arrival) > limits.web_streams + _CONNECTIONS_BESIDE_STREAMS:
                choose_eviction(by_arrival, Connection._address)._hang_up()

        def on_response_complete(self) -> None:
            super().on_response_complete()
            self._await_request()

        def pause_writing(self) -> None:
            super().pause_writing()
            self._write_timeout = self.loop.call_later(limits.web_patience_s, self._hang_up)

        def resume_writing(self) -> None:
            super().resume_writing()
            _cancel(self._write_timeout)

        def connection_lost(self, exc: Exception | None) -> None:
            super().connection_lost(exc)
            self._stop_counting()
            _cancel(self._write_timeout)
            _cancel(self._idle_timeout)

        def _address(self) -> str:
            """A proxy's connection counts as that of the client whose request it last carried."""
            return address_of(self.scope["client"] if self.scope else self.client)

        def _hang_up(self) -> None:
            self._stop_counting()
            self.transport.abort()

        def _stop_counting(self) -> None:
            if self in by_arrival:
                by_arrival.remove(self)

        def _await_request(self) -> None:
            _cancel(self._idle_timeout)
            self._idle_timeout = self.loop.call_later(limits.web_patience_s, self._drop_if_idle)

        def _drop_if_idle(self) -> None:
            if self.cycle is None or self.cycle.response_complete:
                self._hang_up()

    by_arrival: list[Connection] = []
    return Connection


def _cancel(timer: asyncio.TimerHandle | None) -> None:
    if timer:
        timer.cancel()
