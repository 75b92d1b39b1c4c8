"""Sorts a bot's stdout into protocol messages and everything else."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from arena_core.processes.output import OutputLog

_KEYWORD = re.compile(rb'"re(?:ady|ply)"')
# More than any bot has reason to write at once; the rest of such a burst is not parsed.
_CANDIDATES_PER_READ = 200


class Ready(NamedTuple):
    pass


class Reply(NamedTuple):
    id: int
    card: str
    captured: list[str]
    error: str


class ReplyReader:
    """Whatever is no message goes to `output`. Memory stays bounded, whatever the bot writes."""

    def __init__(self, output: OutputLog, longest_line: int) -> None:
        self._output = output
        self._longest_line = longest_line
        self._partial = b""
        self._overlong = False

    def feed(self, data: bytes) -> Iterator[Ready | Reply]:
        if self._overlong:
            rest, newline, data = data.partition(b"\n")
            self._output.add(rest + newline)
            self._overlong = not newline
        data = self._partial + data
        end = data.rfind(b"\n") + 1
        self._partial = data[end:]
        yield from self._lines(data, end)
        if len(self._partial) > self._longest_line:
            self._output.note(f"a line is longer than {self._longest_line:,} bytes (line_kib):")
            self.flush()
            self._overlong = True

    def flush(self) -> None:
        """Gives up on the line that has no end yet."""
        self._output.add(self._partial)
        self._partial = b""

    def _lines(self, data: bytes, end: int) -> Iterator[Ready | Reply]:
        # Searching, rather than splitting into lines, keeps a flood of other output cheap.
        copied = at = 0
        for _ in range(_CANDIDATES_PER_READ):
            if not (found := _KEYWORD.search(data, at, end)):
                break
            start, at = data.rfind(b"\n", 0, found.start()) + 1, data.index(b"\n", found.end()) + 1
            message = _parse_line(data[start:at]) if at - start <= self._longest_line else None
            if message is not None:
                if copied < start:
                    self._output.add(data[copied:start])
                copied = at
                yield message
        if copied < end:
            self._output.add(data[copied:end])


def _parse_line(line: bytes) -> Ready | Reply | None:
    """A reply with an id always counts, so that a malformed move is a fault and no timeout."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(message, dict):
        return None
    reply = message.get("reply")
    if not isinstance(reply, dict):
        return Ready() if "ready" in message else None
    if (turn_id := _id(reply.get("id"))) is None:
        return None
    captured = reply.get("captured") or []
    names = [_text(each) for each in captured] if isinstance(captured, list) else [_text(captured)]
    return Reply(turn_id, _text(reply.get("card")), names, _text(reply.get("error") or ""))


def _id(value: Any) -> int | None:
    """As in protobuf's JSON, a number may be written 17, 17.0, 1.7e1 or "17"."""
    if isinstance(value, str) and re.fullmatch("[0-9]{1,10}", value):
        return int(value)
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    return None


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"<{type(value).__name__}>"
    return value if value.isascii() else value.encode(errors="replace").decode()
