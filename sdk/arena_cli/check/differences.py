"""How a bot that plays on this machine would fare differently once it is uploaded."""

import os
import posixpath
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

from arena.bundles.inference import complete
from arena.bundles.languages import has_folder, is_test, language_of
from arena.bundles.python_imports import BotImports, imports_of
from arena.bundles.requirements import RUNTIME_PACKAGES, declared, unexplained, used
from arena.bundles.selection import Selection
from arena.bundles.tree import Files
from arena.errors import ArenaError
from arena_cli.local.bot_files import files_beside, selected
from arena_cli.local.prepared_bot import PreparedBot

_PROVIDED: Final = {"python": RUNTIME_PACKAGES, "python-ml": (*RUNTIME_PACKAGES, "onnxruntime")}
_STRING: Final = re.compile(r"""["'`]([^"'`\n]{1,200})["'`]""")
_NODE_PACKAGE: Final = re.compile(
    r"""\b(?:from|import|require)[ (]*["'`]((?:@[\w.-]+/)?\w[\w.-]*)[/"'`]"""
)
_NODE_TOOL_FILE: Final = re.compile(r"\.(?:config|test|spec)\.\w+$")
_NOT_DATA: Final = (".", "__pycache__", "node_modules")
_FILE_NAME: Final = re.compile(r"[^\n\0]{1,200}\.\w{1,12}")


def differences(bot: PreparedBot, started_at: float) -> list[str]:
    """Warnings, each with its cure. The bot has been playing since the Unix time `started_at`."""
    if not (source := bot.source):
        return []
    try:
        with selected(source) as selection:
            return list(_differences(bot, source, selection, started_at))
    except (ArenaError, OSError) as error:
        return [f"`arena submit` would refuse it: {error}"]


def _differences(
    bot: PreparedBot, source: Path, selection: Selection, started_at: float
) -> Iterator[str]:
    uploaded = selection.files
    alone = source.parent == bot.folder and language_of(source.name)
    in_place = alone or bot.folder.is_relative_to(source)
    if in_place and not alone and (run := complete(selection.manifest, uploaded).run) != bot.run:
        yield f"Uploaded, it is started by `{run}`, not `{bot.run}`. Set run in bot.toml."
    beside = files_beside(bot.folder / source.name) if in_place else {}
    files = beside | uploaded
    imports = _imports(bot, files, uploaded)
    named = _files_named(imports.strings, bot.folder)
    # The folder of a single file may hold anything, so only the names in its code count there.
    watched = named if alone else named | set(_data_files(bot.folder))
    now = time.time()
    written = {path for path in watched if started_at < _changed_at(bot.folder / path) <= now}
    if written:
        yield (
            f"{_listed(written)} changed while it played, but an uploaded bot's folder is "
            "read-only. If the bot writes there, write under /tmp instead, or print."
        )
    needed = (imports.own | named) - written - uploaded.keys()
    if alone and (needed or used(declared(files), imports, files, RUNTIME_PACKAGES)):
        yield (
            f"It needs {_listed(needed or {'its requirements'})}, but a single file is uploaded "
            "alone. Give `arena submit` its folder."
        )
    elif in_place and (ignored := {path for path in needed if _is_left_out(path, selection)}):
        yield (
            f"It needs {_listed(ignored)}, which an upload leaves out. "
            f'Add include = ["{min(ignored)}"] to bot.toml.'
        )
    if outside := _files_outside(imports.strings, bot.folder):
        yield (
            f"It names {_listed(outside)}, which the arena won't have at that path. "
            "Keep the file in the bot's folder, and use a relative path."
        )
    if provided := _PROVIDED.get(bot.runtime):
        yield from _undeclared(imports, files, provided)
    if bot.runtime == "node" and (packages := _node_packages_left_out(bot.folder, uploaded)):
        yield (
            f"It imports {_listed(packages)}, which the upload lacks. Submit a folder that holds "
            'node_modules/, and if .gitignore names that, add include = ["node_modules/"] to '
            "bot.toml."
        )


def _imports(bot: PreparedBot, files: Files, uploaded: Files) -> BotImports:
    if bot.runtime.startswith("python") or "python" in bot.run.split():
        return imports_of(bot.run, files)
    strings = _found_in_javascript(_STRING, uploaded)
    return BotImports(strings=strings | {f"{each}.js" for each in strings if each.startswith(".")})


def _found_in_javascript(pattern: re.Pattern[str], files: Files) -> set[str]:
    own = [path for path in files if language_of(path) == "node" and "node_modules" not in path]
    return {found for path in own for found in pattern.findall(files[path].text())}


def _node_packages_left_out(folder: Path, uploaded: Files) -> set[str]:
    """Those that Node finds on this machine, in the folder or above it."""
    running = {
        path: file
        for path, file in uploaded.items()
        if not is_test(path) and not _NODE_TOOL_FILE.search(path)
    }
    return {
        name
        for name in _found_in_javascript(_NODE_PACKAGE, running)
        if not has_folder(f"node_modules/{name}", uploaded)
        and any((each / "node_modules" / name).is_dir() for each in (folder, *folder.parents))
    }


def _data_files(folder: Path) -> Iterator[str]:
    """Not sources, which may be edited meanwhile, nor what tools and caches keep there."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(_NOT_DATA)]
        if "pyvenv.cfg" in names:
            folders.clear()
        for name in names:
            if not name.startswith(_NOT_DATA) and not language_of(name):
                yield Path(parent, name).relative_to(folder).as_posix()


def _undeclared(imports: BotImports, files: Files, provided: tuple[str, ...]) -> Iterator[str]:
    pins = declared(files)
    modules = unexplained(imports, pins, provided)
    named = used(pins, BotImports(optional=imports.required | imports.optional), files, provided)
    # Unless one of the other packages may be the module's, under another name.
    if modules and set(used(pins, imports, files, provided)) <= set(named):
        yield (
            f"It imports {_listed(set(modules))}, which the arena's runtime may lack. "
            "Name each one's package in requirements.txt."
        )


def _files_named(strings: set[str], folder: Path) -> set[str]:
    names = {posixpath.normpath(each) for each in strings if _FILE_NAME.fullmatch(each)}
    # A path is often joined from a folder and a name.
    folders = {each.name for each in folder.iterdir()} & {each.strip("./") for each in strings}
    paths = names | {f"{inner}/{name}" for inner in folders for name in names}
    return {each for each in paths if not _leaves(each) and _changed_at(folder / each)}


def _files_outside(strings: set[str], folder: Path) -> set[str]:
    paths = (each for each in strings if _FILE_NAME.fullmatch(each) and _leaves(each))
    return {each for each in paths if not each.startswith("/tmp/") and _changed_at(folder / each)}


def _leaves(path: str) -> bool:
    return Path(path).is_absolute() or path.startswith("../")


def _changed_at(path: Path) -> float:
    """0 if it is no file."""
    with suppress(OSError, ValueError):
        return path.stat().st_mtime if path.is_file() else 0
    return 0


def _is_left_out(path: str, selection: Selection) -> bool:
    return any(
        path == each or path.startswith(f"{each.rstrip('/')}/") for each in selection.left_out
    )


def _listed(names: set[str]) -> str:
    return ", ".join(sorted(names)[:5]) + (", …" if len(names) > 5 else "")
