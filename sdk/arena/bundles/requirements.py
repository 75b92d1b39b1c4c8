"""The packages that a Python project declares, and which of them its bot uses."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Final

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.bundles.python_imports import BotImports, imports_of
from arena.bundles.tree import Files
from arena.toml import parse_toml

SDK_NAMES: Final = ("scopone-arena", "scopone-arena-sdk")
RUNTIME_PACKAGES: Final = ("numpy", "numba", "llvmlite")
"""What the runtime `python` has, for commands that ask no server."""
_INCLUDE: Final = re.compile(r"(?:-r|--requirement)[ =]*(.+)")
_COMMENT_OR_OPTION: Final = re.compile(r"(?:^|\s)(?:#|--hash).*")
_PACKAGE_OF_MODULE: Final = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "PIL": "pillow",
    "pyspiel": "open-spiel",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def declared(files: Files, markers: Mapping[str, str] | None = None) -> list[Requirement]:
    """Those in `requirements.txt` and `pyproject.toml` that apply. Other lines are passed over."""
    lines = [*_pyproject_lines(files)]
    for path in files:
        if path.lower() == "requirements.txt":
            lines += _requirements_lines(path, files, set())
    found = []
    for line in lines:
        with suppress(InvalidRequirement, ValueError):
            requirement = Requirement(line)
            if requirement.marker and not requirement.marker.evaluate(dict(markers or {})):
                continue
            requirement.name, requirement.marker = canonicalize_name(requirement.name), None
            if (requirement.url or "").startswith("file:"):
                requirement.url = None  # What `pip freeze` writes for a package from conda.
            found.append(requirement)
    return found


def used(
    requirements: list[Requirement], imports: BotImports, files: Files, provided: Collection[str]
) -> list[Requirement]:
    """Those that the bot imports and that aren't `provided`, the indispensable ones first."""
    absent = [each for each in requirements if each.name not in (*provided, *SDK_NAMES)]
    chosen = _providing(imports.required, absent)
    if unexplained(imports, requirements, provided):
        # A package's name needn't be its module's, so it may be any that no file imports by name.
        anywhere = imports_of("", files)
        named = _providing(anywhere.required | anywhere.optional, absent)
        chosen += [each for each in absent if each not in named]
    return list(dict.fromkeys(chosen + _providing(imports.optional, absent)))


def unexplained(
    imports: BotImports, requirements: list[Requirement], provided: Collection[str]
) -> list[str]:
    """The modules that the bot needs, and that no package is named after."""
    names = [*provided, *(each.name for each in requirements)]
    return sorted(each for each in imports.required if not _packages_named(each, names))


def _providing(modules: set[str], requirements: list[Requirement]) -> list[Requirement]:
    names = [each.name for each in requirements]
    wanted = {name for module in modules for name in _packages_named(module, names)}
    return [each for each in requirements if each.name in wanted]


def _packages_named(module: str, names: list[str]) -> list[str]:
    """The package of that name, or else its variants, such as tensorflow-cpu."""
    name = _PACKAGE_OF_MODULE.get(module) or canonicalize_name(module)
    return [name] if name in names else [each for each in names if each.startswith(f"{name}-")]


def _requirements_lines(path: str, files: Files, seen: set[str]) -> Iterator[str]:
    if path in seen or path not in files or len(seen) > 100:
        return
    seen.add(path)
    for whole in files[path].text().replace("\\\n", " ").splitlines():
        line = _COMMENT_OR_OPTION.sub("", whole).strip()
        if included := _INCLUDE.fullmatch(line):
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), included[1]))
            yield from _requirements_lines(other, files, seen)
        else:
            yield line


def _pyproject_lines(files: Files) -> Iterator[str]:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        project = parse_toml(files["pyproject.toml"].text())
        yield from map(str, project.get("project", {}).get("dependencies", ()))
        for name, wish in project["tool"]["poetry"]["dependencies"].items():
            version = wish.get("version") if isinstance(wish, dict) else wish
            if name != "python" and isinstance(version, str):
                yield name + _poetry_specifier(version)


def _poetry_specifier(version: str) -> str:
    """`^` keeps the first number that isn't 0, and `~` the first two."""
    if kept := re.match(r"\^((?:0\.)*\d+)|~(\d+(?:\.\d+)?)", version):
        return f">={version[1:]},=={kept[1] or kept[2]}.*"
    return f"=={version}" if version[:1].isdigit() else version.removeprefix("*")
