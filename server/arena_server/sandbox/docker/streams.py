"""A container's stdin, stdout and stderr, which share one socket."""

import asyncio
import struct
from typing import cast

from arena_core.processes.interface import OutputSink
from arena_core.processes.pipe_reading import ArrivalStamps, ReadBudget

STDOUT = 1
READ_BYTES = 64 * 1024

_HEADER = struct.Struct(">BxxxI")
_UNREAD_BYTES = 1024 * 1024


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
    _budget: ReadBudget
    stamps: ArrivalStamps

    def __init__(self, sink: OutputSink) -> None:
        self._sink = sink
        self._buffer = memoryview(bytearray(READ_BYTES))
        self._frames = FrameParser()
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def write(self, data: bytes) -> None:
        transport = self._transport
        if not transport.is_closing() and transport.get_write_buffer_size() < _UNREAD_BYTES:
            transport.write(data)
            self._budget.allow_reply()

    def close(self) -> None:
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._budget, self.stamps = ReadBudget(self._transport), ArrivalStamps(transport)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        pieces = self._frames.split(bytes(self._buffer[:nbytes]))
        self.stamps.count(nbytes)
        with self._budget.charging(nbytes, len(pieces)):
            for stream, piece in pieces:
                (self._sink.stdout if stream == STDOUT else self._sink.stderr)(piece)

    def eof_received(self) -> None:
        # Left alone, the transport would first wait to send what the bot never read.
        self.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self.ended.set_result(None)
        self._sink.ended()
