"""Where a bot's output goes, other than its protocol messages."""

from typing import Protocol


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

    def add(self, data: bytes) -> None:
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
        gap = f"\n[arena] {self._dropped:,} bytes are left out here\n" if self._dropped else ""
        return (self._head + gap.encode() + self._tail).decode(errors="replace")
