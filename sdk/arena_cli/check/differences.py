"""How a bot that plays on this machine would fare differently once it is uploaded."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

from arena.bundles.inference import complete
from arena.bundles.languages import language_of
from arena.bundles.python_imports import BotImports, imports_of
from arena.bundles.requirements import RUNTIME_PACKAGES, declared, unexplained, used
from arena.bundles.selection import Selection
from arena.bundles.tree import Files
from arena.errors import ArenaError
from arena_cli.local.bot_files import files_beside, selected
from arena_cli.local.prepared_bot import PreparedBot

_PROVIDED: Final = {"python": RUNTIME_PACKAGES, "python-ml": (*RUNTIME_PACKAGES, "onnxruntime")}
_STRING: Final = re.compile(r"""["'`]([^"'`\n]{1,200})["'`]""")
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
    written = {path for path in named if started_at < _changed_at(bot.folder / path)}
    if written:
        yield (
            f"It writes to {_listed(written)}, but an uploaded bot's folder is read-only. "
            "Write under /tmp, or print."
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


def _imports(bot: PreparedBot, files: Files, uploaded: Files) -> BotImports:
    if bot.runtime.startswith("python") or "python" in bot.run.split():
        return imports_of(bot.run, files)
    own = [path for path in uploaded if language_of(path) == "node" and "node_modules" not in path]
    strings = {found for path in own for found in _STRING.findall(files[path].text())}
    return BotImports(strings=strings | {f"{each}.js" for each in strings if each.startswith(".")})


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
