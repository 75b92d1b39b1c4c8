"""Commands, their arguments and flags, and environment variables.

A parameter's detail lists what a caller may rely on: `switch` or `values=N`, `optional`,
`repeatable`, `$VARIABLE`, and `=CHOICE` for each choice.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# These read each flag from ARENA_<NAME> themselves, so Typer doesn't know of the variables.
_READ_ENVIRONMENT = ("arena serve", "arena worker")


# Any, since the classes are Click's in some versions of Typer and private ones in others.
def describe(command: Any, name: str, parent: Any = None) -> dict[str, str]:
    context = command.context_class(command, parent=parent, **command.context_settings)
    items = {name: ""}
    position = 0
    for parameter in command.get_params(context):
        spellings = [*parameter.opts, *parameter.secondary_opts]
        abilities = list(_abilities(parameter))
        if parameter.param_type_name == "argument":
            position += 1
            spellings = [f"<argument {position}>"]
        elif name in _READ_ENVIRONMENT and parameter.expose_value and not parameter.envvar:
            abilities.append(f"$ARENA_{parameter.name.upper()}")
        items |= {f"{name} {each}": " ".join(abilities) for each in spellings}
    if hasattr(command, "list_commands"):
        for each in command.list_commands(context):
            items |= describe(command.get_command(context, each), f"{name} {each}", context)
    return items


def _abilities(parameter: Any) -> Iterator[str]:
    is_switch = getattr(parameter, "is_flag", False) or getattr(parameter, "count", False)
    yield "switch" if is_switch else f"values={abs(parameter.nargs)}"
    if not parameter.required:
        yield "optional"
    if parameter.multiple or parameter.nargs == -1 or getattr(parameter, "count", False):
        yield "repeatable"
    names = parameter.envvar or []
    yield from (f"${name}" for name in ([names] if isinstance(names, str) else names))
    yield from (f"={choice}" for choice in parameter.type_descriptor.choices or ())


def breaks(kept: dict[str, str], now: dict[str, str]) -> Iterator[str]:
    for name, detail in kept.items():
        if name not in now:
            yield f"`{name}` was removed"
            continue
        lost = set(detail.split()) - set(now[name].split())
        if " =" not in now[name]:  # with no list of choices, it accepts them all
            lost = {each for each in lost if not each.startswith("=")}
        if lost:
            yield f"`{name}` changed from [{detail}] to [{now[name]}]"
    for name, detail in now.items():
        command = re.split(" [-<]", name)[0]
        if command in kept and name not in kept and "optional" not in detail.split():
            yield f"`{name}` is new and required"


def variables(checkout: Path) -> set[str]:
    """The ARENA_ variables that the source names in a string, as some belong to no flag."""
    return {
        name
        for folder in ("engine", "sdk", "server")
        for path in (checkout / folder).rglob("*.py")
        for name in re.findall(r'"(ARENA_[A-Z_]*[A-Z])"', path.read_text("utf-8"))
    }
