"""Builds a Cargo package or workspace."""

import re
import shlex
from pathlib import PurePosixPath

from arena.bundles.dependencies import lacks_crates, names_crates, not_vendored, replaces_crates_io
from arena.bundles.languages import has_folder, has_main, language_of, output_name
from arena.bundles.manifest import Manifest
from arena.bundles.tree import Files
from arena.errors import InvalidError
from arena.toml import parse_toml

COPYING_RUNNER = "target.'cfg(all())'.runner='cp'"
"""With this, `cargo run -- bot` copies the binary that it would have run to `bot`."""

_OPTIONS = "--release --offline --target-dir target"
_VENDOR = (
    """ --config 'source.crates-io.replace-with="vendored"'"""
    """ --config 'source.vendored.directory="vendor"'"""
)
_IN_SRC_BIN = re.compile(r"(?:^|/)src/bin/([^/]+)(?:/main)?\.rs$")
_READY = re.compile(r'"ready\\?"')
_NOT_THE_BOT = frozenset(("vendor", "examples", "benches", "tests", "xtask", "build.rs"))


def cargo_project(files: Files, entry: str | None = None) -> Manifest:
    """`entry` is the source file that bot.toml names, if it names one."""
    name = _stated_binary(files)
    if lacks_crates(files) and names_crates(files["Cargo.toml"].text(), ("dependencies",)):
        raise not_vendored("Cargo.toml", "cargo vendor")
    vendored = has_folder("vendor", files) and not replaces_crates_io(files)
    options = _OPTIONS + (_VENDOR if vendored else "")
    if name and not (entry and _selection(entry, files)):
        return Manifest("rust", shlex.quote(f"./target/release/{name}"), f"cargo build {options}")
    if entry := entry or _likeliest_entry(files):
        options = " ".join([options, *map(shlex.quote, _selection(entry, files))])
    output = output_name(files)
    build = f'cargo run {options} --config "{COPYING_RUNNER}" -- {output}'
    return Manifest("rust", f"./{output}", build)


def _stated_binary(files: Files) -> str | None:
    """The binary's name, where the top Cargo.toml settles it."""
    try:
        cargo = parse_toml(files["Cargo.toml"].text())
        if "workspace" in cargo and "package" not in cargo:
            return None
        package = cargo["package"]
        names = [str(target["name"]) for target in cargo.get("bin") or [package]]
        name = "bot" if "bot" in names else str(package.get("default-run", names[0]))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InvalidError(
            "Cargo.toml is not valid, or names no package. Mend it, or set build and run in "
            "bot.toml."
        ) from None
    sources = ("src/main.rs", f"src/bin/{name}.rs", f"src/bin/{name}/main.rs")
    return name if cargo.get("bin") or any(path in files for path in sources) else None


def _likeliest_entry(files: Files) -> str | None:
    """None leaves the choice to Cargo, which lists the binaries if it can't choose either."""
    mains = [
        path
        for path in files
        if language_of(path) == "rust"
        and _NOT_THE_BOT.isdisjoint(path.split("/"))
        and has_main(path, files)
    ]
    called_bot = [path for path in mains if "bot" in re.split(r"[/._-]", path)]
    speakers = [path for path in mains if _READY.search(files[path].text())]
    return next((found[0] for found in (mains, called_bot, speakers) if len(found) == 1), None)


def _selection(entry: str, files: Files) -> list[str]:
    """The options that point Cargo to a source's package, and to its binary in src/bin."""
    manifests = (str(folder / "Cargo.toml") for folder in PurePosixPath(entry).parents)
    manifest = next(path for path in manifests if path in files)
    options = [] if manifest == "Cargo.toml" else [f"--manifest-path={manifest}"]
    binary = _IN_SRC_BIN.search(entry)
    # A [[bin]] that gives the file's path may also give it another name.
    if binary and binary[0].lstrip("/") not in files[manifest].text():
        options.append(f"--bin={binary[1]}")
    return options
