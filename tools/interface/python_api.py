"""The importable names of a package, found by importing it.

A name is `module`, `module:name` or `module:Class.member`. A kept name is looked up the way that a
program would, so it may be defined anywhere as long as it still imports from its old module.
"""

import ast
import inspect
import pkgutil
import textwrap
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from tools.interface import signatures

# `buf breaking` checks the fields and methods of these, and the rest varies with the generator.
_GENERATED = ("_pb2", "_pb2_grpc")
# Callers reach other special methods through syntax, as in `len(cards)` or `with client`.
_HOOKS = {"__init__", "__new__", "__post_init__", "__init_subclass__", "__getattr__"}
_FIELD = object()  # an attribute that only instances have
_MISSING = object()


def checkout() -> Path:
    """The checkout that is being described, which PYTHONPATH may make an older one."""
    return Path(inspect.getfile(import_module("scopone"))).parents[2]


def modules_of(package: str, skip: str = "") -> Iterator[ModuleType]:
    module = import_module(package)
    yield module
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if not child.name.startswith("_") and child.name != skip:
            yield from modules_of(f"{package}.{child.name}", skip)


def describe(packages: list[str]) -> dict[str, str]:
    items: dict[str, str] = {}
    for module in (module for package in packages for module in modules_of(package)):
        items[module.__name__] = ""
        for name in _names_in(module, packages):
            value, path = getattr(module, name), f"{module.__name__}:{name}"
            if module.__name__.endswith(_GENERATED):
                if callable(value):
                    items[path] = ""
            elif (home := _home_of(value, packages)) not in (None, path):
                items[path] = f"is {home}"
            else:
                items |= _describe_value(path, value, packages)
    return items


def _names_in(module: ModuleType, packages: list[str]) -> set[str]:
    """Its public names, less those that it only imports from outside `packages`."""
    names = {*vars(module), *dir(module)}
    for node in ast.walk(ast.parse(Path(inspect.getfile(module)).read_bytes())):
        if isinstance(node, ast.ImportFrom) and not node.level and not _in(node.module, packages):
            names -= {alias.asname or alias.name for alias in node.names}
    names = {name for name in names if not inspect.ismodule(getattr(module, name))}
    return {name for name in (*names, *getattr(module, "__all__", ())) if name[0] != "_"}


def _in(module: str | None, packages: list[str]) -> bool:
    return (module or "").partition(".")[0] in packages


def _home_of(value: Any, packages: list[str]) -> str | None:
    """The public name under which a class or function is defined, if it has one."""
    if not (inspect.isclass(value) or _is_function(value)):
        return None
    module = getattr(value, "__module__", None)
    home = f"{module}:{value.__qualname__}"
    if not _in(module, packages) or "._" in home or ":_" in home or "<" in home:
        return None
    return home if _find(home) is value else None


def _describe_value(path: str, value: Any, packages: list[str]) -> dict[str, str]:
    if not inspect.isclass(value) or not _in(value.__module__, packages):
        return {path: _detail(value)}
    own = [each for each in value.__mro__ if _in(each.__module__, packages)]
    bases = {base for each in own for base in each.__bases__ if base.__module__ != "typing"}
    names = {f"{base.__module__}:{base.__qualname__}" for base in bases - {object}}
    items = {f"{path} extends {name}": "" for name in names if ":_" not in name}
    has_constructor = any({"__init__", "__new__"} & set(vars(each)) for each in own)
    is_built = has_constructor and not issubclass(value, Enum) and not _is_protocol(value)
    items[path] = f"class {signatures.as_text(value)}" if is_built else "class"
    for name in {name for each in own for name in _declared_by(each)}:
        member = _member(value, name)
        if inspect.isclass(member) and member.__qualname__ == f"{value.__qualname__}.{name}":
            items |= _describe_value(f"{path}.{name}", member, packages)
        else:
            items[f"{path}.{name}"] = "" if name.startswith("__") else _detail(member)
    return items


def _is_protocol(cls: type) -> bool:
    return bool(getattr(cls, "_is_protocol", False))


@cache
def _declared_by(cls: type) -> set[str]:
    """Its public attributes and fields, what it assigns to `self`, and its special methods."""
    names = {*vars(cls), *inspect.get_annotations(cls), *getattr(cls, "__members__", ())}
    special = set()
    for node in _source_of(cls):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                names.add(node.attr)
            case ast.FunctionDef() | ast.AsyncFunctionDef() if node.name.endswith("__"):
                special.add(node.name)
    return {name for name in names if name[0] != "_"} | (special - _HOOKS)


def _source_of(cls: type) -> Iterable[ast.AST]:
    try:
        return ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls))))
    except (OSError, TypeError):  # built in, or made by a call
        return ()


def _member(cls: type, name: str) -> Any:
    if any(name in vars(each) for each in cls.__mro__):
        return getattr(cls, name, _FIELD)
    if any(name in _declared_by(each) for each in cls.__mro__):
        return _FIELD
    raise AttributeError(name)


def _is_function(value: Any) -> bool:
    return callable(value) and inspect.isroutine(inspect.unwrap(value))


def _detail(value: Any) -> str:
    if isinstance(value, Enum):
        return f"enum {value.value!r}"
    if _is_function(value):
        kind = "async" if inspect.iscoroutinefunction(value) else "def"
        return f"{kind} {signatures.as_text(value)}"
    return "value"


def _find(path: str) -> Any:
    module, _, names = path.partition(":")
    try:
        value: Any = import_module(module)
        for name in filter(None, names.split(".")):
            value = _member(value, name) if inspect.isclass(value) else getattr(value, name)
    except (ModuleNotFoundError, AttributeError):
        return _MISSING
    return value


def breaks(kept: dict[str, str]) -> Iterator[str]:
    removed: tuple[str, ...] = ()
    for item, detail in sorted(kept.items()):
        path, _, base = item.partition(" extends ")
        if item.startswith(removed):
            continue
        if (value := _find(path)) is _MISSING:
            removed += (f"{path}.", f"{path}:", f"{path} ")
            yield f"{path} was removed"
        elif base and _find(base) not in getattr(value, "__mro__", ()):
            yield f"{path} no longer extends {base}"
        elif detail:
            yield from (f"{path} {change}" for change in _changes(detail, value))


def _changes(detail: str, value: Any) -> Iterator[str]:
    kind, _, rest = detail.partition(" ")
    if kind == "is":
        if (home := _find(rest)) is not _MISSING and home is not value:
            yield f"is no longer {rest}"
    elif kind == "class" and not inspect.isclass(value):
        yield "is no longer a class"
    elif kind in ("def", "async", "class"):
        if kind != "class" and _detail(value).partition(" ")[0] != kind:
            yield f"changed from `{detail}` to `{_detail(value)}`"
        elif rest:
            yield from signatures.changes(rest, signatures.as_text(value))
    elif _detail(value) != detail:
        yield f"changed from `{detail}` to `{_detail(value)}`"
