"""Reads a zip archive, within limits."""

import io
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from arena.bundles.limits import BundleLimits
from arena.bundles.tree import DEVICE, LINK, File, Folder, Special, shown, tree_of
from arena.errors import InvalidError

_ENCRYPTED_FLAGS = 0x41
_UTF8_FLAG = 0x800
# `zipfile` inflates the other methods with no bound on memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@contextmanager
def open_zip(path: Path, limits: BundleLimits) -> Iterator[Folder]:
    with _LimitedReader(path, limits) as stream, zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        limits.check_entries(len(members))
        size = path.stat().st_size
        if sum(member.compress_size for member in members) > size:
            raise zipfile.BadZipFile("its files overlap")
        if not all(0 <= member.header_offset < size for member in members):
            raise zipfile.BadZipFile("its index points outside it")
        yield tree_of(((_name(one), _node(archive, one)) for one in members), limits)


class _LimitedReader(io.BufferedReader):
    """`zipfile` takes in the whole index with one read, before its entries can be counted."""

    def __init__(self, path: Path, limits: BundleLimits) -> None:
        super().__init__(io.FileIO(path))
        self._limits = limits

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > self._limits.index_bytes:
            raise self._limits.too_many()
        return super().read(size)


def _name(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & _UTF8_FLAG:
        return member.filename
    # macOS and Info-ZIP write UTF-8 without saying so.
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _node(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File | Special | None:
    kind = stat.S_IFMT(member.external_attr >> 16)
    if kind == stat.S_IFDIR or member.filename.endswith(("/", "\\")):
        return None
    if kind not in (0, stat.S_IFREG):
        return LINK if kind == stat.S_IFLNK else DEVICE
    if member.flag_bits & _ENCRYPTED_FLAGS:
        raise InvalidError(
            f"{shown(_name(member))} is encrypted. Make the zip again without a password."
        )
    if member.compress_type not in _METHODS:
        raise InvalidError(
            f"{shown(_name(member))} is compressed by a method that the arena doesn't read. "
            "Make the zip again with Deflate, or submit the folder."
        )
    return File(member.file_size, partial(archive.open, member))
