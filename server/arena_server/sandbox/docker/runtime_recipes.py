"""What goes into a runtime: one of the arena's own, or one that the organiser adds."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import arena
import scopone
from arena.bundles.manifest import RUNTIMES, runtime_name
from arena.errors import InvalidError
from arena_core.base.shipped import shipped
from arena_server.sandbox.docker.runtimes import NAME, RuntimeImage

_ML = "python-ml"
STANDARD = tuple(name for name in RUNTIMES if name != _ML)

_ML_MEMORY_MB = 2048
_IMAGE = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:/@-]*")
_APT = (
    "apt-get update && DEBIAN_FRONTEND=noninteractive"
    ' apt-get install -y --no-install-recommends "$@" && rm -rf /var/lib/apt/lists/*'
)
_PIP = 'PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --no-cache-dir "$@"'
_NO_PACKAGES = "If Docker can reach no packages, try --network host."


@dataclass(frozen=True, kw_only=True)
class RuntimeRecipe:
    name: str
    files: Mapping[str, bytes]
    """What Docker builds from, with the Dockerfile among them."""
    arguments: Mapping[str, str] = field(default_factory=dict)
    """Values for the Dockerfile's `ARG`s."""
    memory_mb: int | None = None
    apt: Sequence[str] = ()
    advice: str
    """What to try if the build fails."""


def build_order(names: Sequence[str]) -> list[str]:
    """The runtimes to build for these names, each after the one that it extends."""
    wanted = set[str]()
    for typed in names:
        try:
            name = runtime_name(typed)
        except InvalidError:
            name = typed
        if name not in RUNTIMES:
            raise InvalidError(
                f"the arena has no Dockerfile for {typed!r}. Choose from {', '.join(RUNTIMES)}; "
                "or make your own: arena runtime add"
            )
        wanted |= {name, "python"} if name == _ML else {name}
    return [name for name in RUNTIMES if name in (wanted or STANDARD)]


def own_recipe(name: str, base: str | None) -> RuntimeRecipe:
    """One of the arena's runtimes; on the image `base`, in place of its Dockerfile's choice."""
    files = _files_in(shipped(f"deploy/runtimes/{name}"))
    if name == _ML:  # built on the runtime python, and so on its base
        return RuntimeRecipe(name=name, files=files, memory_mb=_ML_MEMORY_MB, advice=_NO_PACKAGES)
    return RuntimeRecipe(
        name=name,
        files=files | sdk_files() if name == "python" else files,
        arguments={"BASE": _checked_image(base)} if base else {},
        advice=f"If Docker can reach no registry, see --base. {_NO_PACKAGES}",
    )


def added_recipe(
    name: str,
    source: str | RuntimeImage,
    *,
    pip: Sequence[str],
    apt: Sequence[str],
    memory_mb: int | None,
) -> RuntimeRecipe:
    """An image or another runtime, with more packages."""
    name = _checked_name(name)
    for package in (*pip, *apt):
        if not package[:1].isalnum():
            raise InvalidError(f"{package!r} is not a package's name.")
    if isinstance(source, str):
        image, inherited = _checked_image(source), tuple[str, ...]()
    else:
        image, inherited = source.image, source.apt
        memory_mb = memory_mb or source.memory_mb
    steps = [f"FROM {image}", "USER 0"]
    for script, packages in ((_APT, apt), (_PIP, pip)):
        if packages:
            steps.append(f"RUN {json.dumps(['/bin/sh', '-c', script, 'sh', *packages])}")
    return RuntimeRecipe(
        name=name,
        files={"Dockerfile": "\n".join(steps).encode()},
        memory_mb=memory_mb,
        apt=sorted({*inherited, *apt}),
        advice=f"Check the names of the image and the packages. {_NO_PACKAGES}",
    )


def sdk_files() -> dict[str, bytes]:
    """The installed `arena` and `scopone`, by their paths under /opt in the Python runtimes."""
    files = dict[str, bytes]()
    for package in (arena, scopone):
        files |= _files_in(Path(package.__path__[0]), f"sdk/{package.__name__}/")
    return files


def _checked_name(typed: str) -> str:
    name = typed.strip().lower()
    if not NAME.fullmatch(name):
        raise InvalidError(
            f"{typed!r} can't name a runtime. Use up to 64 letters and digits, with single "
            "hyphens between them, as in python-torch."
        )
    if (meant := runtime_name(name)) != name:
        raise InvalidError(f"in a bot.toml, {name!r} means {meant}. Choose another name.")
    return name


def _checked_image(image: str) -> str:
    if not _IMAGE.fullmatch(image):
        raise InvalidError(f"{image!r} is not an image's name, such as debian:trixie-slim.")
    return image


def _files_in(folder: Path, prefix: str = "") -> dict[str, bytes]:
    return {
        prefix + path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
