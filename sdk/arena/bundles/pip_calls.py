"""Has pip fetch wheels. It builds none, so no package's code runs."""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import util
from pathlib import Path
from typing import Final

from packaging.requirements import Requirement

from arena.bundles.limits import MB

# Even with --platform, pip evaluates the markers of dependencies for the machine that it is on.
_PIP_WITH_MARKERS: Final = """
import json, runpy, sys
from pip._vendor.packaging import markers
values = markers.default_environment() | json.loads(sys.argv.pop(1))
markers.default_environment = values.copy
runpy.run_module("pip", run_name="__main__")
"""
_OPTIONS: Final = ("--only-binary=:all:", "--quiet", "--disable-pip-version-check", "--retries=1")


@dataclass(frozen=True)
class WheelTarget:
    """The Python that wheels are for."""

    description: str
    provided: Mapping[str, str]
    """The version of each package that it has already."""
    options: tuple[str, ...] = ()
    markers: Mapping[str, str] = field(default_factory=dict)
    room: int = sys.maxsize
    """In bytes."""


def fetch(
    command: tuple[str, str],
    folder: Path,
    wanted: list[Requirement],
    pins: list[Requirement],
    target: WheelTarget,
    note: Callable[[str], None],
) -> bool:
    """Fills a new `folder` with all of `wanted` that can be had, and notes each that can't.

    `command` is pip's, with its option for the folder. Returns whether nothing is missing.
    """

    def attempt(requirements: list[Requirement]) -> str | None:
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            problem = _run_pip(command, Path(temporary), requirements, pins, target)
            if not problem:
                shutil.rmtree(folder, ignore_errors=True)
                Path(temporary, "fetched").rename(folder)
            return problem

    if not (first_problem := attempt(wanted)):
        return True
    kept: list[Requirement] = []
    for each in wanted:
        trying = [*kept, each]
        if problem := first_problem if trying == wanted else attempt(trying):
            note(f"{each} is left out: {problem}")
        else:
            kept = trying
    return False


def _run_pip(
    command: tuple[str, str],
    scratch: Path,
    wanted: list[Requirement],
    pins: list[Requirement],
    target: WheelTarget,
) -> str | None:
    """Returns what went wrong, if anything did."""
    if any(each.url and ".whl" not in each.url for each in wanted):
        return "it is source code, not a wheel. Copy its modules into the bot's folder."
    if not util.find_spec("pip"):
        return f"this Python has no pip. Add it: {sys.executable} -m ensurepip"
    fetched, constraints = scratch / "fetched", scratch / "constraints.txt"
    lines = [f"{each.name}{each.specifier}" for each in pins if each.name not in target.provided]
    constraints.write_text("\n".join(lines), encoding="utf-8")
    stubs = [_stub_wheel(scratch, *package) for package in target.provided.items()]
    words = [*command, fetched, "-c", constraints, *_OPTIONS, *target.options, *wanted, *stubs]
    done = subprocess.run(
        [sys.executable, "-P", "-c", _PIP_WITH_MARKERS, json.dumps(target.markers)]
        + [str(word) for word in words],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        said = [line[:300] for line in done.stderr.strip().splitlines()[-3:]]
        return "\n  ".join([f"pip got no wheel that fits {target.description}.", *said])
    for stub in stubs:
        (fetched / stub.name).unlink(missing_ok=True)
        shutil.rmtree(fetched / _metadata_folder(stub), ignore_errors=True)
    size = sum(wheel.stat().st_size for wheel in fetched.glob("*.whl"))
    if size > target.room:
        return f"the wheels would take {size / MB:,.0f} MB, which is over the upload's limit."
    return None


def _stub_wheel(folder: Path, name: str, version: str) -> Path:
    """An empty wheel, so that pip resolves against this version and doesn't fetch the package."""
    path = folder / f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
    contents = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(path, "w") as wheel:
        for file, text in contents.items():
            wheel.writestr(f"{_metadata_folder(path)}/{file}", text)
    return path


def _metadata_folder(stub: Path) -> str:
    return stub.name.replace("-py3-none-any.whl", ".dist-info")
