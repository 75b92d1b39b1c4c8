"""A bot's files as a layer of an image.

A build chooses every byte of the archive that it leaves, so Docker is given only a copy made here.
"""

import io
import tarfile
from pathlib import Path, PurePosixPath
from typing import IO

from arena_core.base.limits import Limits
from arena_core.processes.interface import BuildError
from arena_server.sandbox.docker.confinement import BOT_FOLDER

_TOP = PurePosixPath(BOT_FOLDER.lstrip("/"))
_PATH_BYTES = 1024
_BLOCK_BYTES = 4096
_HEADER_BYTES = 1024 * 1024
# An upload may already be at the limit; this leaves room for its folders and its build's output.
_ENTRIES_PER_FILE = 4


class _BoundedReader(io.BufferedReader):
    """`tarfile` reads an extended header in one piece, whatever size it claims."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _HEADER_BYTES:
            raise tarfile.ReadError("a header is too long")
        return super().read(size)


def too_large(limits: Limits) -> BuildError:
    return BuildError(
        f"the build leaves more than {limits.unpacked_mb} MB. "
        "End the build command by deleting what the bot doesn't need."
    )


def write_layer(archive: Path, layer: IO[bytes], limits: Limits) -> int:
    """Copies a tar's files, folders and links into `layer`, readable by any user.

    Returns the bytes of disk that they will take, where even an empty folder takes a block.
    """
    try:
        with (
            _BoundedReader(io.FileIO(archive)) as raw,
            tarfile.open(fileobj=raw) as source,
            tarfile.open(fileobj=layer, mode="w") as target,
        ):
            _copy(source, target, limits)
            blocks = sum(entry.size // _BLOCK_BYTES + 1 for entry in target.getmembers())
            return blocks * _BLOCK_BYTES
    except (tarfile.TarError, ValueError, EOFError, RecursionError) as error:
        raise BuildError(f"the files that the build leaves can't be read: {error}.") from None


def _copy(source: tarfile.TarFile, target: tarfile.TarFile, limits: Limits) -> None:
    kinds: dict[PurePosixPath, bytes] = {}
    room, most_entries = limits.unpacked_mb * 1024 * 1024, limits.files * _ENTRIES_PER_FILE

    def add(path: PurePosixPath, kind: bytes, mode: int = 0o755, link: str = "") -> tarfile.TarInfo:
        entry = tarfile.TarInfo(str(path))
        entry.type, entry.mode, entry.linkname, kinds[path] = kind, mode, link, kind
        return entry

    target.addfile(add(_TOP, tarfile.DIRTYPE))
    for count, member in enumerate(source, 1):
        if max(count, len(kinds)) > most_entries:
            raise BuildError(f"the build leaves more than {most_entries} files and folders.")
        path = _path_in_layer(member.name)
        for folder in reversed((path / "_" if member.isdir() else path).parents[:-1]):
            if folder not in kinds:
                target.addfile(add(folder, tarfile.DIRTYPE))
            elif kinds[folder] != tarfile.DIRTYPE:
                raise _bad_path(member.name)
        if member.isdir():
            continue
        if path in kinds:
            raise _bad_path(member.name)
        if member.isreg():
            if member.size < 0 or (room := room - member.size) < 0:
                raise too_large(limits)
            entry = add(path, tarfile.REGTYPE, 0o755 if member.mode & 0o111 else 0o644)
            # Python's and Numba's caches are valid only for the time that their source had.
            entry.size, entry.mtime = member.size, int(min(max(member.mtime, 0), 2**32))
            target.addfile(entry, source.extractfile(member))
        elif member.issym():
            target.addfile(add(path, tarfile.SYMTYPE, link=member.linkname))
        elif member.islnk():
            original = _path_in_layer(member.linkname)
            if kinds.get(original) != tarfile.REGTYPE:
                raise _bad_path(member.name)
            mode = 0o755 if member.mode & 0o111 else 0o644
            target.addfile(add(path, tarfile.LNKTYPE, mode, str(original)))


def _path_in_layer(name: str) -> PurePosixPath:
    path = PurePosixPath(name)
    # In a layer, a name that starts with ".wh." is an order to delete a file.
    odd = any(part == ".." or part.startswith(".wh.") for part in path.parts)
    if odd or path.is_absolute() or len(name.encode(errors="replace")) > _PATH_BYTES:
        raise _bad_path(name)
    return _TOP / path


def _bad_path(name: str) -> BuildError:
    return BuildError(f"an image can't hold the path {name[:200]!r}. Rename or remove it.")
