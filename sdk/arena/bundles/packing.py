"""From whatever a team hands in to one canonical archive.

The server packs again whatever it is sent, so nothing here trusts its input.
"""

import gzip
import hashlib
import posixpath
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from arena.bundles.binaries import is_program
from arena.bundles.build_scripts import scripts_for
from arena.bundles.inference import complete
from arena.bundles.limits import MB, BundleLimits
from arena.bundles.manifest import MANIFEST_NAME, Manifest, parse_manifest, write_manifest
from arena.bundles.repairs import is_shell_script, reads_java_as_utf8, repaired
from arena.bundles.selection import ENVIRONMENT, Selection, select, summary
from arena.bundles.shell import programs_of, words_of
from arena.bundles.sources import open_source
from arena.bundles.tree import File, Files, shown
from arena.errors import InvalidError
from arena.files import replacing

__all__ = ["BundleLimits", "Packed", "pack"]

# 2000-01-01: a time of 0 confuses make, and can't be written to a zip or a jar.
_FILE_TIME = 946_684_800


@dataclass(frozen=True)
class Packed:
    sha256: str
    size: int
    """Of the archive, in bytes."""
    files: int
    """How many it holds, `bot.toml` among them."""
    manifest: Manifest
    left_out: tuple[str, ...]
    """Lines to print, such as ".venv/ (a virtual environment)"."""


def pack(
    source: Path, destination: Path, limits: BundleLimits | None = None, *, name: str | None = None
) -> Packed:
    """Writes a source file, folder, zip or tar as a .tar.gz that packs again to the same bytes.

    `name` is the source's original file name, if it is a temporary file. After an `InvalidError`
    or a `LimitError`, `destination` is as it was.
    """
    limits = limits or BundleLimits()
    if name is None and source.name.lower() == MANIFEST_NAME and source.is_file():
        source = source.parent
    name = posixpath.basename((name or source.name).replace("\\", "/")) or "the bundle"
    # The source closes first, since Windows can't replace a file that is open.
    with (
        replacing(destination) as output,
        open_source(source, name, limits, skip=(destination, Path(output.name))) as top,
    ):
        selection = select(top, limits)
        files, manifest = _contents(selection, name, limits)
        _write(files, manifest, output, limits)
        limits.check_upload(output.tell(), shown(name))
    with destination.open("rb") as written:
        sha256 = hashlib.file_digest(written, "sha256").hexdigest()
    size = destination.stat().st_size
    return Packed(sha256, size, len(files), manifest, summary(selection.left_out))


def _contents(selection: Selection, name: str, limits: BundleLimits) -> tuple[Files, Manifest]:
    _check_nothing_needed_is_left_out(selection)
    if not selection.files and not selection.manifest.run:
        left_out = ", ".join(summary(selection.left_out)[:3])
        raise InvalidError(
            f"{shown(name)} has no files to take{f', only {left_out}' if left_out else ''}. "
            "Give the bot's source file, or the folder that holds it."
        )
    recode_java = reads_java_as_utf8(selection.manifest)
    files = {path: repaired(path, file, recode_java) for path, file in selection.files.items()}
    manifest = complete(selection.manifest, files)
    files = scripts_for(manifest.build) | files
    text = write_manifest(manifest)
    files[MANIFEST_NAME] = File.holding(text)
    limits.check_files(len(files))
    limits.check_unpacked(sum(file.size for file in files.values()), MANIFEST_NAME)
    return files, parse_manifest(text)


def _check_nothing_needed_is_left_out(selection: Selection) -> None:
    manifest = selection.manifest
    if manifest.build:
        return
    for path in map(posixpath.normpath, words_of(manifest.run)[:100]):
        if path in selection.files:
            continue
        for left_out, reason in selection.left_out.items():
            if path == left_out or (left_out.endswith("/") and path.startswith(left_out)):
                fix = f'Add include = ["{shown(path)}"], or a build command.'
                if reason == ENVIRONMENT:
                    fix = 'Use the runtime\'s own Python, as in run = "python bot.py".'
                raise InvalidError(
                    f"bot.toml: run needs {shown(path)}, which is left out ({reason}). {fix}"
                )


def _write(files: Files, manifest: Manifest, output: BinaryIO, limits: BundleLimits) -> None:
    started = {*programs_of(manifest.run), *programs_of(manifest.build or "")}
    with gzip.GzipFile("", "wb", compresslevel=6, fileobj=output, mtime=0) as stream:
        for path, file in sorted(files.items()):
            # Run bits come from the content, so that a zip made on Windows gives the same hash.
            runs = path in started or is_shell_script(path) or is_program(file)
            stream.write(_header(path, file.size, 0o755 if runs else 0o644))
            for chunk in _chunks(path, file):
                stream.write(chunk)
                limits.check_upload(output.tell(), f"with {shown(path)}, the bundle")
            stream.write(bytes(-file.size % tarfile.BLOCKSIZE))
        stream.write(bytes(2 * tarfile.BLOCKSIZE))


def _header(path: str, size: int, mode: int) -> bytes:
    member = tarfile.TarInfo(path)
    member.size, member.mode, member.mtime = size, mode, _FILE_TIME
    return member.tobuf(tarfile.GNU_FORMAT, "utf-8")


def _chunks(path: str, file: File) -> Iterator[bytes]:
    left = file.size
    with file.open() as content:
        while (chunk := content.read(MB)) and len(chunk) <= left:
            left -= len(chunk)
            yield chunk
    if left or chunk:
        raise InvalidError(
            f"{shown(path)} is not the size that was listed: it changed meanwhile, "
            "or its archive is damaged. Try again."
        )
