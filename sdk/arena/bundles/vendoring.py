"""Packs a bot on its author's machine, with the crates or Go modules that it needs.

This runs Cargo or Go, in a temporary copy, so the server never uses it on an upload.
"""

import json
import shutil
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena.bundles.dependencies import CARGO_CONFIGS, NotVendoredError, lacks_crates, lacks_modules
from arena.bundles.limits import BundleLimits
from arena.bundles.manifest import MANIFEST_NAME, write_manifest
from arena.bundles.packing import Packed, pack
from arena.bundles.selection import Selection, select, summary
from arena.bundles.sources import open_source
from arena.errors import InvalidError, LimitError

_SHOWN_CHARS = 2000


def pack_vendored(source: Path, destination: Path, limits: BundleLimits | None = None) -> Packed:
    """As `pack`. The source is never changed."""
    limits = limits or BundleLimits()
    try:
        packed = pack(source, destination, limits)
    except NotVendoredError:
        if not (vendored := _vendored(source, destination, limits)):
            raise
        return vendored
    if packed.manifest.runtime in ("rust", "go") and packed.manifest.build:
        # The build may well not need them. If it does, it says which it lacks.
        with suppress(InvalidError, LimitError):
            return _vendored(source, destination, limits) or packed
    return packed


def _vendored(source: Path, destination: Path, limits: BundleLimits) -> Packed | None:
    """None if nothing is lacking."""
    if source.name.lower() == MANIFEST_NAME and source.is_file():
        source = source.parent
    with (
        tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as temporary,
        open_source(source, source.name, limits, skip=(destination,)) as top,
    ):
        selection, copy = select(top, limits), Path(temporary)
        if lacks_crates(selection.files):
            vendor = _vendor_crates
        elif lacks_modules(selection.files):
            vendor = _vendor_modules
        else:
            return None
        _write(selection, copy)
        vendor(copy)
        return replace(pack(copy, destination, limits), left_out=summary(selection.left_out))


def _write(selection: Selection, folder: Path) -> None:
    (folder / MANIFEST_NAME).write_bytes(write_manifest(selection.manifest))
    for path, file in selection.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with file.open() as content, (folder / path).open("wb") as copy:
            shutil.copyfileobj(content, copy)


def _vendor_crates(folder: Path) -> None:
    sources = _run(folder, "cargo", "vendor", "--respect-source-config")
    old, new = (folder / path for path in CARGO_CONFIGS)
    new.parent.mkdir(exist_ok=True)
    with (old if old.exists() else new).open("ab") as config:
        config.write(b"\n" + sources)
    # Packing mends line ends and leaves out clutter, which Cargo would take for tampering.
    for path in folder.glob("vendor/*/.cargo-checksum.json"):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"files": {}}), "utf-8")


def _vendor_modules(folder: Path) -> None:
    if not (folder / "go.sum").exists():
        _run(folder, "go", "mod", "tidy")
    _run(folder, "go", "mod", "vendor")


def _run(folder: Path, tool: str, *arguments: str) -> bytes:
    problem = "the bot's dependencies must go into its bundle, since it is built with no network"
    if not (program := shutil.which(tool)):
        raise InvalidError(f"{problem}. Install {tool}, which fetches them.")
    ran = subprocess.run(
        [program, *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if ran.returncode:
        said = ran.stderr.decode(errors="replace").strip()[-_SHOWN_CHARS:]
        raise InvalidError(f"{problem}, but `{tool} {' '.join(arguments)}` failed:\n{said}")
    return ran.stdout
