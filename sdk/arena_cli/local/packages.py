"""The packages that a Python bot declares and this Python lacks, installed in the cache."""

import hashlib
import os
import platform
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from filelock import FileLock
from packaging.requirements import Requirement

from arena.bundles.pip_calls import WheelTarget, fetch
from arena.bundles.python_imports import imports_of
from arena.bundles.requirements import RUNTIME_PACKAGES, SDK_NAMES, declared, used
from arena.bundles.tree import Files
from arena_cli.local.launcher import cache_folder


def package_variables(run: str, files: Files, status: Callable[[str], None]) -> dict[str, str]:
    """`PYTHONPATH`, if the bot needs it. `status` is told of each package that can't be had."""
    if not (folder := _installed_in(run, files, status)):
        return {}
    paths = (str(folder), os.environ.get("PYTHONPATH"))
    return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}


def _installed_in(run: str, files: Files, status: Callable[[str], None]) -> Path | None:
    if not (pins := declared(files)):
        return None
    names = (*RUNTIME_PACKAGES, *SDK_NAMES)
    provided = {name: version for name in names if (version := _installed_version(name))}
    wanted = used(pins, imports_of(run, files), files, provided)
    if not (wanted := [each for each in wanted if not _is_satisfied(each)]):
        return None
    key = repr((sys.version, platform.machine(), provided, wanted, pins))
    folder = cache_folder() / "packages" / hashlib.sha256(key.encode()).hexdigest()[:32]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        complete = folder / ".complete"
        if not complete.exists():
            status(f"Installing {', '.join(map(str, wanted))} in {folder.parent}")
            target = WheelTarget(f"Python {platform.python_version()} on this machine", provided)
            if fetch(("install", "--target"), folder, wanted, pins, target, status):
                complete.touch()
    return folder


def _is_satisfied(requirement: Requirement) -> bool:
    version = _installed_version(requirement.name)
    if not version or requirement.extras:
        return False
    return requirement.specifier.contains(version, prereleases=True)


def _installed_version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None
