"""The lock that gives a data folder to one process at a time."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from arena.errors import InvalidError, RefusedError

RESTORED_FILE = "restored"
"""Left by a restore, until the first start has drawn new secrets."""
LOCK_FILE = "server.lock"
RESTORE_MARKER = ".restoring"
"""In the folder from the start of a restore until it is complete."""
_BACKUP_LOCK = "backup.lock"


def sole_use_of(data: Path, *, restoring: bool = False) -> AbstractContextManager[object]:
    """Makes the folder if need be; privately, as it holds the secrets of running tournaments."""
    if data.exists() and not data.is_dir():
        raise InvalidError(f"{data} is a file. Give --data a folder.")
    if (data / RESTORE_MARKER).exists() and not restoring:
        raise RefusedError(
            f"a restore into {data} has not finished. Run arena restore again if it was stopped."
        )
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    return lock(
        data / LOCK_FILE, f"another server is using {data}. Stop it, or give another --data."
    )


@contextmanager
def keeping_bundles(data: Path) -> Iterator[None]:
    """For a backup: no bundle is deleted within the block. A read-only folder can't be locked."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(filelock.FileLock(data / _BACKUP_LOCK))
        yield


def no_backup_under_way(data: Path) -> AbstractContextManager[object]:
    """For deleting bundles."""
    return lock(data / _BACKUP_LOCK, "a backup is being taken. Try again when it has ended.")


def lock(file: Path, refusal: str) -> AbstractContextManager[object]:
    """Takes a lock file without waiting, until the block that it is given to ends."""
    try:
        return filelock.FileLock(file, thread_local=False).acquire(blocking=False)
    except filelock.Timeout:
        raise RefusedError(refusal) from None
