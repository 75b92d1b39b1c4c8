"""Runs one target under atheris: `python -m fuzz.engine TARGET CORPUS_OR_INPUT [-flag=value]…`."""

import random
import sys
import tempfile
from pathlib import Path

import atheris

from fuzz.mutation import Mutator
from fuzz.targets import load

# With the two parsers of the standard library that ours stand on, so that inputs get through them.
_INSTRUMENTED = ("scopone", "arena", "arena_core", "arena_server", "tomllib", "zipfile")


def main(name: str, inputs: str, *flags: str) -> None:
    with atheris.instrument_imports(include=_INSTRUMENTED):
        target = load(name)
    place = Path(inputs)
    if place.is_dir():
        for number, seed in enumerate(target.seeds()):
            (place / f"seed-{number}").write_bytes(seed)

    def check(data: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:
            target.check(data, Path(folder))

    def mutate(data: bytes, max_size: int, seed: int) -> bytes:
        mutator = Mutator(random.Random(seed), lambda part: atheris.Mutate(part, len(part) + 64))
        return target.mutate(data, mutator)[:max_size]

    atheris.Setup([sys.argv[0], inputs, *flags], check, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
