"""Opens what a team hands in: a file, a folder, a zip or a tar."""

import gzip
import os
import stat
import struct
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from arena.bundles.limits import BundleLimits
from arena.bundles.tars import is_tar, tar_members
from arena.bundles.tree import (
    DEVICE,
    LINK,
    File,
    Folder,
    Node,
    clash,
    composed,
    shown,
    tree_of,
)
from arena.bundles.zips import open_zip
from arena.errors import InvalidError
from arena.mistyped_paths import did_you_mean_path

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP = b"\x1f\x8b"
_OTHER_ARCHIVES = (b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ", b"BZh9", b"\x28\xb5\x2f\xfd")
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz")
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    struct.error,
    EOFError,
)
# What `zipfile` raises besides, for a version, name or offset that makes no sense.
_ZIP_DAMAGE = (NotImplementedError, ValueError, OverflowError)
_WINDOWS_JUNCTION = 0xA0000003


@contextmanager
def open_source(
    source: Path, name: str, limits: BundleLimits, skip: tuple[Path, ...]
) -> Iterator[Folder]:
    """The source's tree, less the files in `skip`. Its files can be read until the block ends."""
    if source.is_dir():
        yield Folder(partial(_listing, source.resolve(), {path.resolve() for path in skip}))
        return
    if not source.is_file():
        fix = " Give a source file, a folder, a zip or a tar.gz."
        if source.exists():
            raise InvalidError(f"{shown(str(source))} is not a regular file.{fix}")
        raise InvalidError(f"{shown(str(source))} doesn't exist.{did_you_mean_path(source) or fix}")
    file = File(source.stat().st_size, partial(_open, source))
    head = file.head(tarfile.BLOCKSIZE)
    if head.startswith(_ZIP) and not name.lower().endswith(".jar"):
        limits.check_upload(file.size, shown(name))
        with reporting_damage(name, *_ZIP_DAMAGE), open_zip(source, limits) as top:
            yield top
    elif is_tar(head) or head.startswith(_GZIP):
        with reporting_damage(name), tempfile.TemporaryFile() as spool:
            compressed = not is_tar(head)
            if compressed:
                limits.check_upload(file.size, shown(name))
            with gzip.open(source) if compressed else source.open("rb") as stream:
                top = tree_of(tar_members(stream, spool, limits), limits)
            yield top
    elif head.startswith(_OTHER_ARCHIVES) or name.lower().endswith(_ARCHIVE_SUFFIXES):
        raise InvalidError(
            f"{shown(name)} is not a zip or tar.gz archive, or is damaged. "
            "Make one of those, or submit the folder."
        )
    else:
        yield tree_of([(name, file)], limits)


@contextmanager
def reporting_damage(name: str, *also: type[Exception]) -> Iterator[None]:
    damage: tuple[type[Exception], ...] = (*_DAMAGE, *also)
    try:
        yield
    except damage as error:
        raise InvalidError(
            f"{shown(name)} is damaged, or can't be read as an archive: {shown(str(error))}. "
            "Make it again, or submit the folder."
        ) from None


def _listing(folder: Path, skip: set[Path]) -> dict[str, Node]:
    children: dict[str, Node] = {}
    try:
        for path in folder.iterdir():
            name = composed(path.name)
            if name in children:
                raise clash(name)
            if path not in skip:
                children[name] = _node(path, path.lstat(), skip)
    except OSError as error:
        raise _unreadable(folder, error) from None
    return children


def _node(path: Path, status: os.stat_result, skip: set[Path]) -> Node:
    if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _WINDOWS_JUNCTION:
        return LINK
    if stat.S_ISDIR(status.st_mode):
        return Folder(partial(_listing, path, skip))
    return File(status.st_size, partial(_open, path)) if stat.S_ISREG(status.st_mode) else DEVICE


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise _unreadable(path, error) from None


def _unreadable(path: Path, error: OSError) -> InvalidError:
    return InvalidError(
        f"can't read {shown(str(path))}: {error.strerror}. "
        "Make it readable, or name it in .gitignore."
    )
