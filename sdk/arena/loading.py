"""From a Python file, or a folder with `bot.py`, to a bot."""

import itertools
import os
import pkgutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Final, cast

from arena.errors import InvalidError
from arena.files import read_bytes
from arena.mistyped_paths import did_you_mean_path
from arena.players import Batch, Playable, bot_traceback, check_bot

_SOURCE_BYTES: Final = 256 * 2**20
_numbers: Final = itertools.count(1)
_bot_folders: Final[set[Path]] = set()


def load_bot(path: str | os.PathLike[str]) -> Playable:
    """Runs the file, and returns the first that it defines of `Bot`, `play` and `play_batch`.

    As for a script, its folder goes on `sys.path`. Raises `InvalidError` if there is no bot.
    """
    source, file = _read(Path(path))
    names = vars(_run(source, file))
    bot: object
    # `Bot` without a `play` method may be something else, such as the SDK's value of that name.
    if hasattr(names.get("Bot"), "play"):
        bot = names["Bot"]
    elif "play" in names:
        bot = names["play"]
    elif "play_batch" in names:
        bot = Batch(names["play_batch"])
    else:
        raise InvalidError(
            f"{file} has no bot. Define a function `play(view)`, "
            "a class `Bot` with a `play` method, or a function `play_batch(views)`."
        )
    try:
        check_bot(bot)
    except InvalidError as error:
        raise InvalidError(f"{file}: {error}") from None
    return cast(Playable, bot)


def _read(path: Path) -> tuple[bytes, Path]:
    try:
        file = path / "bot.py" if path.is_dir() else path
        return read_bytes(file, _SOURCE_BYTES), file
    except FileNotFoundError as error:
        fix = did_you_mean_path(file) or " Give a Python file, or a folder with a bot.py."
        raise InvalidError(f"{error.filename} doesn't exist.{fix}") from None
    except OSError as error:
        raise InvalidError(f"can't read {error.filename}: {error.strerror}.") from None


def _run(source: bytes, file: Path) -> ModuleType:
    location = file.resolve()
    try:
        code = compile(source, location, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        raise InvalidError(
            f"{file} is not valid Python:\n{bot_traceback(error, __file__)}"
        ) from None
    # Most of these files are called bot.py, so each gets a name of its own.
    module = ModuleType(f"_arena_bot_{next(_numbers)}")
    module.__file__ = str(location)
    sys.modules[module.__name__] = module
    _import_from(location.parent)
    try:
        exec(code, vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[module.__name__]
        raise InvalidError(
            f"{file} failed while loading:\n{bot_traceback(error, __file__)}"
        ) from None
    return module


def _import_from(folder: Path) -> None:
    """Makes `import` find this folder's modules, even if an earlier bot had some so named."""
    # `importlib.invalidate_caches` would import `importlib.metadata`: a quarter of a bot's start.
    sys.path_importer_cache.pop(str(folder), None)
    others = _bot_folders - {folder}
    names = (found.name for found in pkgutil.iter_modules([str(folder)]))
    taken = {name for name in names if _folder_of(name) in others}
    for name in list(sys.modules):
        if name.partition(".")[0] in taken:
            del sys.modules[name]
    _bot_folders.add(folder)
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]


def _folder_of(name: str) -> Path | None:
    """The folder from which a top-level module or package was imported, if it was."""
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None:
        return None
    path = Path(file)
    return path.parent.parent if path.stem == "__init__" else path.parent
