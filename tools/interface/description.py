"""The whole description: its parts, its file, and the comparison with the releases."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from typer.main import get_command

from arena_cli.app import app
from tools.interface import commands, python_api, server

FILE_NAME = "interface.txt.gz"


def current() -> dict[str, dict[str, str]]:
    """For each kind of item, the detail of each by its name."""
    return {
        "python": python_api.describe(["arena", "scopone"]),
        "command": commands.describe(get_command(app), "arena"),
        "variable": dict.fromkeys(commands.variables(python_api.checkout()), ""),
        "route": dict.fromkeys(server.addresses(server.site_routes()), ""),
        **{kind: dict.fromkeys(names, "") for kind, names in server.stored_names().items()},
    }


def as_text(description: dict[str, dict[str, str]]) -> str:
    return "".join(
        f"{kind} {name}: {detail}\n" if detail else f"{kind} {name}\n"
        for kind, items in description.items()
        for name, detail in sorted(items.items())
    )


def from_text(text: str) -> dict[str, dict[str, str]]:
    description: dict[str, dict[str, str]] = {}
    for line in text.splitlines():
        item, _, detail = line.partition(": ")
        kind, _, name = item.partition(" ")
        description.setdefault(kind, {})[name] = detail
    return description


def save(description: dict[str, dict[str, str]], release: Path) -> None:
    (release / FILE_NAME).write_bytes(gzip.compress(as_text(description).encode(), mtime=0))


def load(release: Path) -> dict[str, dict[str, str]]:
    return from_text(gzip.decompress((release / FILE_NAME).read_bytes()).decode())


def broken_promises(releases: Path, now: dict[str, dict[str, str]]) -> list[str]:
    """One sentence for each incompatible change, with the releases that it affects."""
    affected: dict[str, list[str]] = {}
    for release in sorted(releases.glob("*/")):
        for problem in _breaks(load(release), now):
            affected.setdefault(problem, []).append(release.name)
    return [f"{problem} (released in {', '.join(names)})" for problem, names in affected.items()]


def _breaks(kept: dict[str, dict[str, str]], now: dict[str, dict[str, str]]) -> Iterator[str]:
    for kind, items in kept.items():
        if kind == "python":
            yield from python_api.breaks(items)
        elif kind == "command":
            yield from commands.breaks(items, now[kind])
        else:
            yield from (f"{kind} {name} was removed" for name in items if name not in now[kind])
