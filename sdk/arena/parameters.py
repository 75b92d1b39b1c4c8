"""A local bot with parameters, `mine:risk=0.5,depth=3`, whose process gets them as variables."""

import os
import re
from pathlib import Path
from typing import Final

from arena.errors import InvalidError

_PREFIX: Final = "PARAM_"
_WITH_PARAMETERS: Final = re.compile(r"(.+?):([^:=/\\]*=.*)", re.DOTALL)
_PARAMETER: Final = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)=([^,\0]*)")


def with_parameters(bot: str | os.PathLike[str], /, **parameters: str | float) -> str:
    """The BOT that names `bot` with these parameters added. True and False become 1 and 0."""
    source, variables = split_parameters(os.fspath(bot))
    merged = {name.removeprefix(_PREFIX).lower(): value for name, value in variables.items()}
    for name, value in parameters.items():
        text = str(int(value) if isinstance(value, bool) else value)
        _variable(f"{name}={text}")
        merged[name.lower()] = text
    listed = ",".join(f"{name}={value}" for name, value in merged.items())
    return f"{source}:{listed}" if merged else source


def split_parameters(typed: str) -> tuple[str, dict[str, str]]:
    """The bot, and the variables that its parameters stand for. A path that exists has none."""
    found = _WITH_PARAMETERS.fullmatch(typed)
    # `Path.exists` would raise for a list that is longer than a file's name may be.
    if not found or os.path.exists(Path(typed).expanduser()):  # noqa: PTH110
        return typed, {}
    variables: dict[str, str] = {}
    for parameter in found[2].split(","):
        name, value = _variable(parameter)
        if name in variables:
            raise InvalidError(f"{typed} sets {parameter.partition('=')[0].strip()} twice.")
        variables[name] = value
    return found[1], variables


def _variable(parameter: str) -> tuple[str, str]:
    if not (found := _PARAMETER.fullmatch(parameter.strip())):
        raise InvalidError(
            f'"{parameter}" is no parameter. Write them as mine:risk=0.5,max_depth=3: '
            "a name has letters, digits and _, and a value has no comma."
        )
    return _PREFIX + found[1].upper(), found[2]
