"""Puts a Python bot's packages in its bundle, as wheels that its build installs offline."""

import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from packaging.utils import canonicalize_name

from arena.bundles.limits import MB, BundleLimits
from arena.bundles.manifest import MANIFEST_NAME, Manifest, write_manifest
from arena.bundles.packing import Packed, pack
from arena.bundles.pip_calls import WheelTarget, fetch
from arena.bundles.python_imports import imports_of
from arena.bundles.requirements import SDK_NAMES, declared, used
from arena.bundles.selection import select
from arena.bundles.sources import open_source
from arena.bundles.unpacking import unpack
from arena.values import Runtime

_WHEELS: Final = ".arena-wheels"
_USE: Final = 'export PYTHONPATH="$PWD/.arena-packages"; '
_INSTALL: Final = (
    "python -m pip install --quiet --no-index --no-deps --no-cache-dir "
    f"--target .arena-packages {_WHEELS}/*.whl"
)
_THEN: Final = f" || exit; {_USE}"
_MACHINES: Final = {"amd64": "x86_64", "arm64": "aarch64"}
_PACKAGE: Final = re.compile(r"([\w.-]+) (\d[\w.+!]*)")
_ASSUMED_GLIBC: Final = "2.28"


def with_wheels(
    bundle: Path,
    packed: Packed,
    runtimes: Sequence[Runtime],
    limits: BundleLimits,
    note: Callable[[str], None],
) -> Packed:
    """Packs `bundle` again with the packages that it uses and its runtime lacks, if there are any.

    One that can't be had is noted and left out, since the bot may well play without it.
    """
    manifest = packed.manifest
    target = wheel_target(manifest.runtime, runtimes, limits.upload_mb * MB - packed.size)
    if not target or manifest != without_wheels(manifest):
        return packed
    with open_source(bundle, bundle.name, limits, skip=()) as top:
        files = select(top, limits).files
        if not (pins := declared(files, target.markers)):
            return packed
        wanted = used(pins, imports_of(manifest.run, files), files, target.provided)
    for each in pins:
        version = target.provided.get(each.name)
        if version and each.name not in SDK_NAMES and not each.specifier.contains(version, True):
            note(f"The runtime's {each.name} {version} is used in place of {each}.")
    if unused := {each.name for each in pins if each not in wanted} - target.provided.keys():
        note(f"Not fetched, as the bot doesn't import them: {', '.join(sorted(unused))}.")
    if not wanted:
        return packed
    note(f"Fetching wheels for {target.description}: {', '.join(map(str, wanted))}.")
    with tempfile.TemporaryDirectory() as temporary:
        copy = Path(temporary, "bot")
        unpack(bundle, copy)
        fetch(("download", "--dest"), copy / _WHEELS, wanted, pins, target, note)
        if not (copy / _WHEELS).exists():
            return packed
        build = _INSTALL + (_THEN + manifest.build if manifest.build else "")
        manifest = replace(manifest, run=_USE + manifest.run, build=build)
        (copy / MANIFEST_NAME).write_bytes(write_manifest(manifest))
        return replace(pack(copy, bundle, limits), left_out=packed.left_out)


def without_wheels(manifest: Manifest) -> Manifest:
    """The team's own commands, for a machine that the bundle's wheels may not fit."""
    if not manifest.run.startswith(_USE):
        return manifest
    build = (manifest.build or "").removeprefix(_INSTALL).removeprefix(_THEN)
    return replace(manifest, run=manifest.run.removeprefix(_USE), build=build or None)


def wheel_target(name: str, runtimes: Sequence[Runtime], room: int) -> WheelTarget | None:
    """None unless the arena has a runtime of that name, with Python."""
    by_name = {each.name: each for each in runtimes}
    runtime = by_name.get(name)
    versions = dict(each.partition(" ")[::2] for each in runtime.versions) if runtime else {}
    if not runtime or "Python" not in versions:
        return None
    python, architecture = versions["Python"], runtime.architecture.rpartition("/")[2]
    machine = _MACHINES.get(architecture, architecture)
    # Without Docker, bots run on the server's own system, which this runtime names.
    if "executable" in by_name and "Darwin" in by_name["executable"].versions:
        system, machine = "Darwin", machine.replace("aarch64", "arm64")
        platforms = [f"macosx_14_0_{machine}"]
    else:
        system, newest = "Linux", int(versions.get("glibc", _ASSUMED_GLIBC).split(".")[1])
        platforms = [f"manylinux_2_{minor}_{machine}" for minor in range(newest, 4, -1)]
        platforms.append(f"manylinux2014_{machine}")
    packages = filter(None, map(_PACKAGE.fullmatch, runtime.packages))
    provided: dict[str, str] = {canonicalize_name(each[1]): each[2] for each in packages}
    provided |= dict.fromkeys(SDK_NAMES, provided.get(SDK_NAMES[0], "0"))
    markers = {
        "os_name": "posix",
        "sys_platform": system.lower(),
        "platform_system": system,
        "platform_machine": machine,
        "python_version": ".".join(python.split(".")[:2]),
        "python_full_version": python,
    }
    options = (f"--python-version={python}", *(f"--platform={each}" for each in platforms))
    return WheelTarget(f"Python {python} on {system} {machine}", provided, options, markers, room)
