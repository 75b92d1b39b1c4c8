"""This machine's compilers and interpreters, and the environment in which a bot finds them."""

import os
import platform
import shlex
import shutil
import site
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Final

from arena.values import Runtime

_VERSION_COMMANDS: Final = {
    "node": ["node", "--version"],
    "java": ["javac", "-version"],
    "cpp": ["g++", "--version"],
    "go": ["go", "version"],
    "rust": ["rustc", "--version"],
}
_PYTHON_PACKAGES: Final = {
    "python": ("scopone-arena", "numpy"),
    "python-ml": ("scopone-arena", "numpy", "onnxruntime"),
}
_ARCHITECTURES: Final = {"x86_64": "amd64", "aarch64": "arm64"}
_INHERITED: Final = (
    *("PATH", "JAVA_HOME", "GOROOT", "RUSTUP_TOOLCHAIN", "DEVELOPER_DIR", "SDKROOT"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT"),
)
_PRIVATE: Final = ("HOME", "TMPDIR", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP")
# Version managers keep their toolchains under the real home, which a bot's HOME is not.
_MANAGERS: Final = {
    "RUSTUP_HOME": ".rustup",
    "ASDF_DATA_DIR": ".asdf",
    "VOLTA_HOME": ".volta",
}


def bot_environment(given: Mapping[str, str] | None, scratch: Path) -> dict[str, str]:
    """What is `given`, or else only what toolchains need. `python` is this interpreter."""
    environment = _bare(scratch) if given is None else dict(given)
    path = environment.get("PATH") or os.defpath
    return environment | {"PATH": f"{_python_folder(scratch)}{os.pathsep}{path}"}


def find_runtimes(environment: Mapping[str, str]) -> list[Runtime]:
    found = []
    for name, needed in _PYTHON_PACKAGES.items():
        if packages := _installed(needed):
            found.append(_runtime(name, (f"Python {platform.python_version()}",), packages))
    for name, command in _VERSION_COMMANDS.items():
        if version := _first_line(command, environment):
            found.append(_runtime(name, (version,)))
    return [*found, _runtime("executable", (platform.system(),))]


def _bare(scratch: Path) -> dict[str, str]:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= dict.fromkeys(_PRIVATE, str(scratch))
    environment |= {"LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}
    environment |= {"PYTHONUTF8": "1", "PYTHONUSERBASE": site.getuserbase()}
    for name, default in _MANAGERS.items():
        with suppress(RuntimeError):  # The server's user may have no home.
            environment[name] = os.environ.get(name) or str(Path.home() / default)
    return environment


def _python_folder(scratch: Path) -> Path:
    """A folder in which `python` is this interpreter; a system's may be `python3` only."""
    here = Path(sys.executable).parent
    python = here / "python"
    if sys.platform == "win32" or (python.exists() and python.samefile(sys.executable)):
        return here
    shim = scratch / "bin" / "python"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', encoding="utf-8")
    shim.chmod(0o755)
    return shim.parent


def _installed(packages: tuple[str, ...]) -> tuple[str, ...]:
    """Each with its version, or nothing if one is missing."""
    try:
        return tuple(f"{name} {metadata.version(name)}" for name in packages)
    except metadata.PackageNotFoundError:
        return ()


def _first_line(command: list[str], environment: Mapping[str, str]) -> str | None:
    if not (program := shutil.which(command[0], path=environment["PATH"])):
        return None
    try:
        said = subprocess.check_output(
            [program, *command[1:]],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            env=environment,
            timeout=20,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return said.decode(errors="replace").partition("\n")[0].strip()


def _runtime(name: str, versions: tuple[str, ...], packages: tuple[str, ...] = ()) -> Runtime:
    machine = platform.machine().lower()
    return Runtime(
        name=name,
        architecture=_ARCHITECTURES.get(machine, machine),
        versions=versions,
        packages=packages,
        memory_mb=None,
        processes=None,
        scratch_mb=None,
    )
