"""Removes the CRLF and byte-order marks that keep a script from running on Linux.

Also converts Java sources to UTF-8, since javac refuses any other bytes, even in a comment.
"""

import codecs
import io
import re
from functools import partial
from typing import IO

from arena.bundles.limits import MB
from arena.bundles.manifest import Manifest
from arena.bundles.tree import File

_BYTE_ORDER_MARKS = re.compile(rb"\A(?:\xef\xbb\xbf)+")


def is_shell_script(path: str) -> bool:
    return path.lower().endswith((".sh", ".bash"))


def reads_java_as_utf8(manifest: Manifest) -> bool:
    """False where the team's own commands may name another encoding."""
    commands = f"{manifest.build or 'javac'} {manifest.run}".lower()
    return "javac" in commands and not re.search(r"encoding[ =](?!utf-?8)", commands)


def repaired(path: str, file: File, recode_java: bool = False) -> File:
    """A script without CRLF or a byte-order mark. javac refuses the mark too."""
    if file.size > MB:
        return file
    name = path.rpartition("/")[2].lower()
    if recode_java and name.endswith(".java"):
        file = _in_utf8(file)
    head = file.head(8)
    is_script = head.removeprefix(codecs.BOM_UTF8).startswith(b"#!") or is_shell_script(path)
    marked_java = name.endswith(".java") and head.startswith(codecs.BOM_UTF8)
    if not (is_script or marked_java or name == "makefile"):
        return file
    return File(len(_repaired_bytes(file)), partial(_open_repaired, file))


def _in_utf8(file: File) -> File:
    try:
        file.head(file.size).decode()
    except UnicodeDecodeError:
        return File(len(file.text().encode()), lambda: io.BytesIO(file.text().encode()))
    return file


def _open_repaired(file: File) -> IO[bytes]:
    return io.BytesIO(_repaired_bytes(file))


def _repaired_bytes(file: File) -> bytes:
    data = file.head(file.size)
    if b"\0" in data:
        return data  # An archive behind a #! line, whose bytes must stay as they are.
    lines = _BYTE_ORDER_MARKS.sub(b"", data).split(b"\n")
    return b"\n".join(line.rstrip(b"\r") for line in lines)
