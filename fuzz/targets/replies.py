"""A bot's stdout: each line is a message or is kept as output, however the bytes are cut."""

import random
from pathlib import Path

from arena.v1 import play_pb2
from arena_core.processes.output import OutputBuffer
from arena_core.processes.reply_reader import Ready, Reply, ReplyReader
from fuzz.mutation import Mutator

_LONGEST_LINE = 2048
_KEPT_BYTES = 256
# The reader passes over the end of a burst of more messages than any bot has reason to write.
_LINES = 100


def seeds() -> list[bytes]:
    return [
        b'{"ready": {}}\n{"reply": {"id": 17, "card": "3S"}}\n',
        b'{"reply": {"id": "18", "card": "7D", "captured": ["3C", "4B"]}}\r\n',
        b'thinking about my "reply"\n{"reply": {"id": 1.9e1, "error": "no idea"}}\nhalf a li',
        b"x" * _LONGEST_LINE + b'{"ready": {}}\n{"reply": {"id": 20, "captured": "AS"}}\n',
    ]


def mutate(data: bytes, mutator: Mutator) -> bytes:
    return mutator.json_lines(data)


def check(data: bytes, folder: Path) -> bool:
    lines = [line + b"\n" for line in data.split(b"\n")[:_LINES]]
    whole = b"".join(lines)
    by_line = [_read([line], 2**20) for line in lines]
    messages = [message for found, _ in by_line for message in found]
    for line, (found, output) in zip(lines, by_line, strict=True):
        assert len(found) <= 1
        assert output == ("" if found else line.decode(errors="replace"))

    cuts = sorted(random.Random(data).choices(range(len(whole)), k=8))
    pieces = [whole[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    for reads in ([whole], pieces):
        found, output = _read(reads, _KEPT_BYTES)
        assert found == messages
        assert len(output) < _KEPT_BYTES + 100
    for message in messages:
        if isinstance(message, Reply):  # its words go on into faults, which are sent and stored
            play_pb2.Reply(card=message.card, captured=message.captured, error=message.error)
    return bool(messages)


def _read(pieces: list[bytes], kept_bytes: int) -> tuple[list[Ready | Reply], str]:
    output = OutputBuffer(kept_bytes)
    reader = ReplyReader(output, _LONGEST_LINE)
    messages = [message for piece in pieces for message in reader.feed(piece)]
    return messages, output.text()
