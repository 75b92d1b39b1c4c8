"""A container's stdin, stdout and stderr, which share one socket."""

import asyncio
import struct
from typing import cast

from arena_core.processes.interface import OutputSink

STDOUT = 1
READ_BYTES = 64 * 1024

_HEADER = struct.Struct(">BxxxI")
_UNREAD_BYTES = 1024 * 1024
# Backpressure: past a tick's bytes, output waits in the bot's pipe, on its clock. A frame counts
# as so many bytes, or a flood of tiny writes would cost the server more than one of large writes.
_TICK_S = 0.01
_TICK_BYTES = 512 * 1024
_FRAME_BYTES = 1024


class FrameParser:
    """Takes Docker's frames apart as they come, keeping at most part of one header."""

    def __init__(self) -> None:
        self._partial_header = b""
        self._stream = 0
        self._left = 0

    def split(self, data: bytes) -> list[tuple[int, bytes]]:
        """Each piece of output in `data`, after the number of its stream."""
        data, at, pieces = self._partial_header + data, 0, list[tuple[int, bytes]]()
        while at < len(data):
            if self._left:
                piece = data[at : at + self._left]
                pieces.append((self._stream, piece))
                self._left -= len(piece)
                at += len(piece)
            elif len(data) - at >= _HEADER.size:
                self._stream, self._left = _HEADER.unpack_from(data, at)
                at += _HEADER.size
            else:
                break
        self._partial_header = data[at:]
        return pieces


class AttachedStreams(asyncio.BufferedProtocol):
    """Passes a seat's output to its sink, on the event loop."""

    _transport: asyncio.Transport

    def __init__(self, sink: OutputSink) -> None:
        self._sink = sink
        self._loop = asyncio.get_running_loop()
        self._buffer = memoryview(bytearray(READ_BYTES))
        self._frames = FrameParser()
        self._tick_ends = 0.0
        self._allowance = 0
        self.ended: asyncio.Future[None] = self._loop.create_future()

    def write(self, data: bytes) -> None:
        transport = self._transport
        if not transport.is_closing() and transport.get_write_buffer_size() < _UNREAD_BYTES:
            transport.write(data)

    def close(self) -> None:
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        pieces = self._frames.split(bytes(self._buffer[:nbytes]))
        for stream, piece in pieces:
            (self._sink.stdout if stream == STDOUT else self._sink.stderr)(piece)
        self._charge(nbytes + _FRAME_BYTES * len(pieces))

    def eof_received(self) -> None:
        # Left alone, the transport would first wait to send what the bot never read.
        self.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self.ended.set_result(None)
        self._sink.ended()

    def _charge(self, cost: int) -> None:
        if (now := self._loop.time()) >= self._tick_ends:
            self._tick_ends, self._allowance = now + _TICK_S, _TICK_BYTES
        self._allowance -= cost
        if self._allowance < 0:
            self._transport.pause_reading()
            overdrawn_s = _TICK_S * -self._allowance / _TICK_BYTES
            self._loop.call_at(self._tick_ends + overdrawn_s, self._transport.resume_reading)
