"""The private folder in which a backup is put together. It does not outlive the backup."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = ".arena-backup-"
_LOCK = "lock"
# Its stdin closes when this process ends, even by SIGKILL.
_CLEANER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def workspace(parent: Path) -> Iterator[Path]:
    _remove_abandoned(parent)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent) as folder:
        cleaner = [sys.executable, "-I", "-S", "-c", _CLEANER, folder]
        with (
            subprocess.Popen(cleaner, stdin=subprocess.PIPE, start_new_session=True),
            FileLock(Path(folder, _LOCK)),
        ):
            yield Path(folder)


def _remove_abandoned(parent: Path) -> None:
    """A power cut, or the end of a container, stops the cleaner too."""
    for lock in parent.glob(f"{_PREFIX}*/{_LOCK}"):
        # A folder that is in use, or is another user's, raises OSError.
        with suppress(OSError), FileLock(lock, blocking=False):
            shutil.rmtree(lock.parent)
