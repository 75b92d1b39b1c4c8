"""From a Python file, or a folder with `bot.py`, to a bot.

`python -m arena.loading FILE` runs a file as a script that can import from its own package.
"""

import itertools
import os
import pkgutil
import re
import runpy
import sys
from importlib import import_module, util
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Final, cast

from arena.errors import InvalidError
from arena.files import read_bytes
from arena.mistyped_paths import did_you_mean_path
from arena.players import Batch, Playable, bot_traceback, check_bot

_SOURCE_BYTES: Final = 256 * 2**20
_RELATIVE_IMPORT: Final = re.compile(rb"^[ \t]*from +\.", re.MULTILINE)
_MEMBER_IMPORT: Final = re.compile(rb"^[ \t]*(?:from|import) +(\w+)(?:\.| +import +)(\w+)", re.M)
_numbers: Final = itertools.count(1)
_bot_folders: Final[set[Path]] = set()


def load_bot(path: str | os.PathLike[str]) -> Playable:
    """Runs the file, and returns the first that it defines of `Bot`, `play` and `play_batch`.

    As for a script, its folder goes on `sys.path`. A file in a package can import from that too.
    Raises `InvalidError` if there is no bot.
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
    _show_in_main(module)
    try:
        if package := _prepare_imports(location, source):
            # As the package's own module, or `from .bot import play` would run it again.
            name = package if location.stem == "__init__" else f"{package}.{location.stem}"
            if name not in sys.modules:
                module.__name__, module.__package__ = name, package
            elif getattr(sys.modules[name], "__file__", None) == str(location):
                _show_in_main(sys.modules[name])
                return sys.modules[name]
        sys.modules[module.__name__] = module
        exec(code, vars(module))
    except (Exception, SystemExit) as error:
        sys.modules.pop(module.__name__, None)
        raise InvalidError(
            f"{file} failed while loading:\n{bot_traceback(error, __file__)}"
        ) from None
    return module


def _show_in_main(module: ModuleType) -> None:
    """A pickle that was made by running the bot's file looks for its classes in `__main__`."""

    def find(name: str) -> object:
        if name.startswith("__") or name not in vars(module):
            raise AttributeError(f"module '__main__' has no attribute {name!r}")
        return vars(module)[name]

    vars(sys.modules["__main__"])["__getattr__"] = find


def _prepare_imports(file: Path, source: bytes) -> str | None:
    """Makes the project importable. Returns the file's package, if it has relative imports."""
    _import_from(top := file.parent)
    while top != top.parent and (top.parent / "__init__.py").is_file():
        top = top.parent
    relative = _RELATIVE_IMPORT.search(source)
    roots = [Path.cwd() / "src", *(folder for folder in file.parents if folder.name == "src")]
    in_package = relative or (top / "__init__.py").is_file()
    if in_package:
        roots.append(top.parent)
    sys.path += [str(root) for root in roots if root.is_dir() and str(root) not in sys.path]
    name = _former_name(top, file) if in_package else None
    if name:
        _add_package(name, top)
    if not relative:
        return None
    if not name:
        name = top.name
        if not _imports_as(name, top):
            _add_package(name := f"_arena_package_{next(_numbers)}", top)
    return import_module(".".join([name, *file.parent.relative_to(top).parts])).__name__


def _imports_as(name: str, folder: Path) -> bool:
    spec = util.find_spec(name) if name.isidentifier() and name not in sys.modules else None
    return bool(spec and str(folder) in (spec.submodule_search_locations or ()))


def _former_name(package: Path, entry: Path) -> str | None:
    """What a package calls itself, if that can't be imported: a bundle's top folder has no name."""
    members = {path.stem for path in package.iterdir() if path.suffix == ".py" or path.is_dir()}
    for file in filter(Path.is_file, (entry, *package.glob("*.py"), *package.glob("*/*.py"))):
        for found in _MEMBER_IMPORT.finditer(read_bytes(file, _SOURCE_BYTES)):
            name, member = found[1].decode(), found[2].decode()
            if member in members and name not in sys.modules and not util.find_spec(name):
                return name
    return None


def _add_package(name: str, folder: Path) -> None:
    init = folder / "__init__.py"
    spec = util.spec_from_file_location(name, init) if init.is_file() else None
    spec = spec or ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[name] = package = util.module_from_spec(spec)
    if spec.loader:
        spec.loader.exec_module(package)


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


def _run_as_script() -> None:
    del sys.argv[0]
    source, file = _read(Path(sys.argv[0]))
    if package := _prepare_imports(file.resolve(), source):
        runpy.run_module(f"{package}.{file.stem}", run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(str(file), run_name="__main__")


if __name__ == "__main__":
    _run_as_script()
