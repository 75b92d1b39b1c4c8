"""The files of a folder or an archive as a tree, and the rules for their names."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, TypeAlias

from arena.bundles.limits import BundleLimits
from arena.bundles.manifest import decode_text
from arena.errors import InvalidError
from arena.printable import printable

PATH_BYTES = 512
PATH_DEPTH = 32
_NAME_BYTES = 255
_ABSOLUTE = re.compile(r"/|[A-Za-z]:")
_FORBIDDEN = re.compile(r"[\x00-\x1f\x7f-\x9f\\\ud800-\udfff]")


@dataclass(frozen=True)
class File:
    size: int
    open: Callable[[], IO[bytes]]

    @staticmethod
    def holding(data: bytes) -> "File":
        return File(len(data), lambda: io.BytesIO(data))

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def text(self, size: int = 1024 * 1024) -> str:
        return decode_text(self.head(size))


@dataclass(frozen=True)
class Folder:
    """Listed on demand, so that a folder which is left out is never walked."""

    children: Callable[[], dict[str, "Node"]]


@dataclass(frozen=True)
class Special:
    """A link, a device or the like: refused, unless it is left out anyway."""

    kind: str


Node: TypeAlias = File | Folder | Special
Files: TypeAlias = dict[str, File]

LINK = Special("a link")
DEVICE = Special("a device, pipe or socket")


def shown(name: str) -> str:
    """A name that is safe, and short enough, to print."""
    short = name if len(name) <= 120 else f"{name[:60]}…{name[-59:]}"
    return printable(short, keep="")


def composed(name: str) -> str:
    """macOS may spell è as two characters, where the bot's code spells it as one."""
    return unicodedata.normalize("NFC", name)


def split_path(name: str) -> list[str]:
    """The parts of a name in an archive, which must stay inside it."""
    _check_length(name)
    path = composed(name).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if _ABSOLUTE.match(path) or ".." in parts:
        raise InvalidError(
            f"{shown(name)} points outside the bundle. "
            "Make the archive from inside the bot's folder, with relative paths."
        )
    return parts


def check_path(path: str) -> None:
    """Refuses a path that could not be unpacked as it stands."""
    _check_length(path)
    too_long = any(_bytes_in(part) > _NAME_BYTES for part in path.split("/"))
    if too_long or _FORBIDDEN.search(path) or _ABSOLUTE.match(path):
        raise InvalidError(
            f"{shown(path)} is not a usable file name. Rename it: at most {_NAME_BYTES} bytes "
            "of UTF-8, with no drive letter, backslash or control character."
        )


def tree_of(members: Iterable[tuple[str, File | Special | None]], limits: BundleLimits) -> Folder:
    """The tree of an archive's members, among which None stands for a folder."""
    top: dict[str, Node] = {}
    count = 0
    for name, node in members:
        parts = split_path(name)
        folders = parts if node is None else parts[:-1]
        here = top
        for depth, part in enumerate(folders, 1):
            if part not in here:
                here[part] = folder_of({})
                count += 1
            child = here[part]
            if not isinstance(child, Folder):
                raise clash("/".join(parts[:depth]))
            here = child.children()
        if node is not None:
            if not parts:
                raise InvalidError("the archive has a file with no name. Make it again.")
            if parts[-1] in here:
                raise clash("/".join(parts))
            here[parts[-1]] = node
            count += 1
        limits.check_entries(count)
    return folder_of(top)


def folder_of(children: dict[str, Node]) -> Folder:
    return Folder(lambda: children)


def clash(path: str) -> InvalidError:
    return InvalidError(
        f"{shown(path)} is in the bundle twice, as two files or as a file and a folder. "
        "Remove or rename one of them."
    )


def _check_length(path: str) -> None:
    if _bytes_in(path) > PATH_BYTES or path.replace("\\", "/").count("/") > PATH_DEPTH:
        raise InvalidError(
            f"{shown(path)} is too long a path. Shorten it to {PATH_BYTES} bytes "
            f"and {PATH_DEPTH} folders."
        )


def _bytes_in(name: str) -> int:
    return len(name.encode(errors="replace"))
