"""Changes to an input that keep enough of its shape for it to get deep into a parser."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

# The most is for a file in an archive, which is small once compressed.
_REPEATS = (40, 40, 5000, 5000, 100_000)
_AWKWARD: tuple[Any, ...] = (
    *(None, True, False, 0, 1, -1, 2, 0.5, 2**31, 2**64, 10**400, float("inf"), float("nan")),
    *("", "7D", "absent", "\ud800", "\x1b[2J", [], [[]], [0, 1], {}, {"": {}}),
)


@dataclass(frozen=True)
class Mutator:
    rng: random.Random
    scramble: Callable[[bytes], bytes]
    """The fuzzer's own change to plain bytes."""

    def text(self, data: bytes, words: Sequence[str] = ()) -> bytes:
        """Scrambles the bytes, puts in one of `words`, or repeats a piece many times over."""
        start = self.rng.randint(0, len(data))
        end = start + self.rng.randint(0, 4)
        roll = self.rng.random()
        if roll < 0.02:
            return data[:start] + data[start:end] * self.rng.choice(_REPEATS) + data[end:]
        if roll < 0.3 and words:
            return data[:start] + self.rng.choice(words).encode() + data[end:]
        return self.scramble(data)

    def json_lines(self, data: bytes) -> bytes:
        """Mostly changes one value, and leaves every line valid JSON."""
        try:
            lines = [json.loads(line) for line in data.splitlines()]
            if not lines or self.rng.random() < 0.1:
                return self.text(data)
            self._change_one_value(lines)
            return "".join(json.dumps(line) + "\n" for line in lines).encode()
        except (ValueError, RecursionError):
            return self.text(data)

    def _change_one_value(self, document: list[Any]) -> None:
        # By field first: a log's hundreds of plays would otherwise draw nearly every change.
        fields: dict[str, list[tuple[Any, Any]]] = {}
        for field, parent, key in _places(document, ""):
            fields.setdefault(field, []).append((parent, key))
        alike = self.rng.choice(list(fields.values()))
        (parent, key), (other, other_key) = self.rng.choices(alike, k=2)
        value, roll = parent[key], self.rng.random()
        if roll < 0.15:
            del parent[key]
        elif roll < 0.25 and isinstance(parent, list):
            parent.insert(key, value)
        elif roll < 0.4:
            parent[key] = other[other_key]
        elif roll < 0.6 and isinstance(value, str):
            parent[key] = self.text(value.encode(errors="replace")).decode(errors="replace")
        elif roll < 0.6 and isinstance(value, int):
            parent[key] = value + self.rng.choice((-1, 1))
        else:
            parent[key] = self.rng.choice(_AWKWARD)


def _places(value: Any, field: str) -> Iterator[tuple[str, Any, Any]]:
    """The field, the container and the key of everything inside a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            inner = f"{field}.{key}" if isinstance(key, str) else f"{field}[]"
            yield inner, value, key
            yield from _places(value[key], inner)
