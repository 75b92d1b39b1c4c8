"""Where a bot's output goes, other than its protocol messages."""

import re
from collections import deque
from itertools import islice
from typing import NamedTuple, Protocol

from arena.values import OutputMark

# A mark as it is stored within the text, between ASCII's record and unit separators.
_MARK = re.compile("\x1e([0-9-]{1,99}) ([0-9]{1,9}) ([0-9]{1,9})\x1f")
_MOST_MARKS = 2000


class TurnLabel(NamedTuple):
    match_id: str
    deal: int
    move: int


class OutputLog(Protocol):
    def add(self, data: bytes) -> None: ...

    def note(self, text: str) -> None:
        """Adds a line of the arena's own."""


class OutputBuffer:
    """Keeps the start and the end, which are where a banner and a last traceback are."""

    def __init__(self, most_bytes: int) -> None:
        self._half = most_bytes // 2
        self._head = bytearray()
        self._tail = bytearray()
        self._dropped = 0
        self._turn: TurnLabel | None = None
        self._marks = deque[tuple[int, TurnLabel]](maxlen=_MOST_MARKS)
        """Each with the number of bytes that came before it."""

    def begin(self, turn: TurnLabel) -> None:
        """What is added from now on belongs to this turn."""
        self._turn = turn

    def add(self, data: bytes) -> None:
        if self._turn and data:
            self._marks.append((len(self._head) + self._dropped + len(self._tail), self._turn))
            self._turn = None
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        if (excess := len(self._tail) - self._half) > 0:
            del self._tail[:excess]
            self._dropped += excess

    def note(self, text: str) -> None:
        fresh_line = (self._tail or self._head or b"\n").endswith(b"\n")
        self.add((b"" if fresh_line else b"\n") + f"[arena] {text}\n".encode(errors="replace"))

    def text(self) -> str:
        return (self._head + self._gap() + self._tail).decode(errors="replace")

    def marked_text(self) -> str:
        """The text with its marks within it, as it is stored. `split_marks` parts them."""
        head, gap = len(self._head), self._gap()
        # Of the marks in the part that is left out, the last labels the start of the tail.
        places = {
            at if at < head else max(head, at - self._dropped) + len(gap): turn
            for at, turn in self._marks
        }
        data, pieces, copied = self._head + gap + self._tail, bytearray(), 0
        for at, (match_id, deal, move) in places.items():
            pieces += data[copied:at] + f"\x1e{match_id} {deal} {move}\x1f".encode()
            copied = at
        return (pieces + data[copied:]).decode(errors="replace")

    def _gap(self) -> bytes:
        left_out = f"\n[arena] {self._dropped:,} bytes are left out here\n"
        return left_out.encode() if self._dropped else b""


def split_marks(marked: str) -> tuple[str, tuple[OutputMark, ...]]:
    marks, removed = [], 0
    for found in islice(_MARK.finditer(marked), _MOST_MARKS):
        marks.append(OutputMark(found.start() - removed, found[1], int(found[2]), int(found[3])))
        removed += len(found[0])
    return _MARK.sub("", marked, _MOST_MARKS), tuple(marks)
