"""The commands that build and start a bot in each language, given the file where it starts."""

import shlex
from collections.abc import Callable
from pathlib import PurePosixPath

from arena.bundles.cargo_projects import cargo_project
from arena.bundles.cpp_projects import cpp_project
from arena.bundles.dependencies import lacks_modules, not_vendored
from arena.bundles.java_projects import java_project
from arena.bundles.languages import (
    has_main,  # noqa: F401 (a released name)
    is_jar,  # noqa: F401 (a released name)
    is_test,  # noqa: F401 (a released name)
    language_of,
    linked_with,
    output_name,
)
from arena.bundles.manifest import Manifest
from arena.bundles.python_bots import needs_runner as needs_runner  # A released name.
from arena.bundles.python_bots import start_command
from arena.bundles.shell import argument, arguments
from arena.bundles.tree import Files
from arena.errors import InvalidError  # noqa: F401 (a released name)
from arena.toml import parse_toml  # noqa: F401 (a released name)


def recipe(entry: str, files: Files) -> Manifest:
    recipes: dict[str | None, Callable[[str, Files], Manifest]] = {
        "python": _python,
        "node": _node,
        "java": java_project,
        "cpp": cpp_project,
        "go": _go,
        "rust": _rust,
    }
    return recipes.get(language_of(entry), executable)(entry, files)


def executable(entry: str, files: Files) -> Manifest:
    return Manifest("executable", shlex.quote(f"./{entry}"))


def _python(entry: str, files: Files) -> Manifest:
    return Manifest("python", start_command(entry, files))


def _node(entry: str, files: Files) -> Manifest:
    return Manifest("node", f"node {argument(entry)}")


def _go(entry: str, files: Files) -> Manifest:
    folder = PurePosixPath(entry).parent
    if "go.mod" in files:
        if lacks_modules(files) and "=>" not in files["go.mod"].text():
            raise not_vendored("go.mod", "go mod vendor")
        inputs = shlex.quote(f"./{folder}" if folder.name else ".")
    else:
        sources = linked_with(entry, files)
        inputs = arguments([path for path in sources if PurePosixPath(path).parent == folder])
    output = output_name(files)
    return Manifest("go", f"./{output}", f"go build -o {output} {inputs}")


def _rust(entry: str, files: Files) -> Manifest:
    if "Cargo.toml" in files:
        return cargo_project(files, entry)
    output = output_name(files)
    build = f"rustc --edition 2021 -C opt-level=3 --crate-name bot -o {output} {argument(entry)}"
    return Manifest("rust", f"./{output}", build)
