"""A signature as text, and whether every call that fitted one still fits another."""

import ast
import inspect
from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any, NamedTuple

_LITERALS = (type(None), bool, int, float, str, bytes)


class _Parameter(NamedTuple):
    name: str
    position: int | None
    by_name: bool
    default: str | None


def as_text(function: Callable[..., Any]) -> str:
    """Leaves out annotations, and shows a default that is no plain literal as `...`."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # built in
        return "(*args, **kwargs)"
    plain = [
        each.replace(annotation=each.empty, default=_plain(each.default)) for each in parameters
    ]
    return str(inspect.Signature(plain)).replace("=Ellipsis", "=...")


def _plain(default: object) -> object:
    if isinstance(default, Enum):
        default = default.value
    return default if default is inspect.Parameter.empty or type(default) in _LITERALS else ...


def changes(kept: str, current: str) -> Iterator[str]:
    (before, had), (now, has) = _parse(kept), _parse(current)
    yield from (f"no longer takes {each}" for each in sorted(had - has))
    matched = set()
    for old in before:
        same = (
            n for n in now if (n.name == old.name if old.by_name else n.position == old.position)
        )
        if (new := next(same, None)) is None:
            yield f"lost its parameter `{old.name}`"
            continue
        matched.add(new)
        if old.position not in (None, new.position):
            yield f"no longer takes `{old.name}` as argument {old.position}"
        if old.by_name and not new.by_name:
            yield f"no longer takes `{old.name}` by name"
        if old.default is not None and new.default is None:
            yield f"now requires `{old.name}`"
        elif old.default not in (None, new.default):
            yield f"changed the default of `{old.name}` from {old.default} to {new.default}"
    for new in now:
        if new not in matched and new.default is None:
            yield f"now requires `{new.name}`"
        elif new not in matched and new.position and "*args" in had:
            yield f"now takes `{new.name}` before *args"


def _parse(signature: str) -> tuple[list[_Parameter], set[str]]:
    """The named parameters, and which of *args and **kwargs it takes."""
    function = ast.parse(f"def function{signature}: pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    args = function.args
    positional = args.posonlyargs + args.args
    required = [None] * (len(positional) - len(args.defaults))
    defaults = [*required, *args.defaults, *args.kw_defaults]
    parameters = [
        _Parameter(
            each.arg,
            position if each in positional else None,
            each not in args.posonlyargs,
            None if default is None else ast.unparse(default),
        )
        for position, (each, default) in enumerate(
            zip(positional + args.kwonlyargs, defaults, strict=True), start=1
        )
    ]
    variadic = {"*args": args.vararg, "**kwargs": args.kwarg}
    return parameters, {name for name, present in variadic.items() if present}
