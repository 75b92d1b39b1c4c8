"""The lock that gives a data folder to one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from arena.errors import InvalidError, RefusedError

LOCK_FILE = "server.lock"


@contextmanager
def sole_use_of(data: Path) -> Iterator[None]:
    """Makes the folder if need be; privately, as it holds the secrets of running tournaments."""
    if data.exists() and not data.is_dir():
        raise InvalidError(f"{data} is a file. Give --data a folder.")
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(data / LOCK_FILE).acquire(blocking=False)
    except filelock.Timeout:
        raise RefusedError(
            f"another server is using {data}. Stop it, or give another --data."
        ) from None
    with held:
        yield
