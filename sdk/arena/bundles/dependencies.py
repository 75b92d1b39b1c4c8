"""Whether a Rust or Go project needs packages that its bundle lacks."""

from collections.abc import Iterator
from typing import Any

from arena.bundles.languages import has_folder
from arena.bundles.tree import Files
from arena.errors import InvalidError
from arena.toml import parse_toml

CARGO_CONFIGS = (".cargo/config", ".cargo/config.toml")
_KINDS = ("dependencies", "build-dependencies", "dev-dependencies")


class NotVendoredError(InvalidError):
    """A project can't be built without packages from the network."""


def not_vendored(project: str, command: str) -> NotVendoredError:
    return NotVendoredError(
        f"{project} has dependencies, but a bot is built with no network. Upload it with "
        f"`arena submit`, which fetches them. Or run `{command}`, "
        'and if .gitignore names the folder, add include = ["vendor/"] to bot.toml.'
    )


def lacks_modules(files: Files) -> bool:
    requires = "go.mod" in files and "require" in files["go.mod"].text().split()
    return requires and not has_folder("vendor", files)


def lacks_crates(files: Files) -> bool:
    if "Cargo.toml" not in files or has_folder("vendor", files) or replaces_crates_io(files):
        return False
    return any(names_crates(files[path].text()) for path in files if path.endswith("Cargo.toml"))


def replaces_crates_io(files: Files) -> bool:
    return any("replace-with" in files[path].text() for path in CARGO_CONFIGS if path in files)


def names_crates(cargo_toml: str, kinds: tuple[str, ...] = _KINDS) -> bool:
    """Whether it has a dependency from outside the project. Cargo reports a file that is bad."""
    try:
        return any(
            isinstance(one, str) or not ("path" in one or "workspace" in one)
            for one in _dependencies(parse_toml(cargo_toml), kinds)
        )
    except (ValueError, TypeError, AttributeError):
        return False


def _dependencies(cargo: dict[str, Any], kinds: tuple[str, ...]) -> Iterator[Any]:
    for table in (cargo, cargo.get("workspace", {}), *cargo.get("target", {}).values()):
        for kind in kinds:
            yield from table.get(kind, {}).values()
