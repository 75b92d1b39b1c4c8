"""The files that a bot on this machine can see."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from arena.bundles.limits import BundleLimits
from arena.bundles.selection import Selection, select
from arena.bundles.sources import open_source
from arena.bundles.tree import File, Files


@contextmanager
def selected(source: Path) -> Iterator[Selection]:
    """What would be uploaded. Its files can be read until the block ends."""
    limits = BundleLimits()
    with open_source(source, source.name, limits, skip=()) as top:
        yield select(top, limits)


def files_beside(file: Path) -> Files:
    """Its folder's files and packages. The folder may be a home folder, so it isn't walked."""
    folder = file.parent
    paths = (each for each in (*folder.iterdir(), *folder.glob("*/*.py")) if each.is_file())
    return {
        each.relative_to(folder).as_posix(): File(each.stat().st_size, partial(io.FileIO, each))
        for each in paths
    }
