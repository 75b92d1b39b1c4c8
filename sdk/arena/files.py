"""Writing files atomically, and reading those that people hand over, up to a limit."""

import io
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from arena.errors import InvalidError

TOKEN_BYTES = 64 * 2**10
SETTINGS_BYTES = 2**20
PEM_BYTES = 4 * 2**20
TEXT_BYTES = 16 * 2**20


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A temporary file that is renamed to `path` only if the block raises nothing."""
    if path.exists() and not path.is_file():
        # Renaming would replace a pipe or a device, where the caller means to write to it.
        with path.open("wb") as device:
            yield device
        return
    target = path.resolve()
    partial = target.with_name(f".{secrets.token_hex(4)}.part")
    try:
        file = create(partial, private=private)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with file:
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def create(path: Path, *, private: bool = False) -> BinaryIO:
    """A new file, never an existing one. Only its owner can read a private file."""
    mode = 0o600 if private else 0o666
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))


def encoding_of(data: bytes, encodings: Sequence[str] = ("utf_16", "utf_8", "cp1252")) -> str:
    """The first of `encodings` that decodes `data`, or else the last. UTF-16 needs its BOM."""
    from charset_normalizer import from_bytes  # slow to import, and most commands read no text

    match = from_bytes(
        data + b" " * (len(data) % 2),  # a stray last byte must not rule out UTF-16
        cp_isolation=list(encodings),
        # Sample nothing, so that only validity counts: the statistics misjudge short files.
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,  # "coding: cp1252" in the text proves nothing
    ).best()
    return (match.encoding if match else encodings[-1]).replace("utf_8", "utf_8_sig")


def read_bytes(path: Path, limit: int) -> bytes:
    """Counts what it reads, since a pipe or a device has no size to check first."""
    with path.open("rb") as file, io.BytesIO() as data:
        while chunk := file.read(2**16):
            data.write(chunk)
            if data.tell() > limit:
                raise too_long(str(path), limit)
        return data.getvalue()


def too_long(what: str, limit: int) -> InvalidError:
    size = f"{limit >> 20} MiB" if limit >= 2**20 else f"{limit >> 10} KiB"
    return InvalidError(f"{what} is over the limit of {size}. Check that it is the right one.")


def read_text(path: Path, limit: int = TEXT_BYTES) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark."""
    data = read_bytes(path, limit)
    with suppress(UnicodeDecodeError):
        text = data.decode(encoding_of(data))
        # Windows-1252 also decodes most binary files, and damaged UTF-8 along with its BOM.
        if "\0" not in text and not text.startswith("ï»¿"):
            return text
    raise InvalidError(f"{path} is not text that can be read. Save it as plain text in UTF-8.")
