"""Parses untrusted TOML in linear time and memory."""

import re
import tomllib
from typing import Any

_DEPTH = 32
_TOO_DEEP = f"it is nested more than {_DEPTH} deep"
_TOO_LARGE = "a number is too large"
_KEY_PART = r"""[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
# `tomllib` is quadratic in the number of a dotted key's parts, so long keys are refused first.
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*(?:{_KEY_PART})[ \t]*){{{_DEPTH}}}")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError, and nothing else. What comes back is safe to walk and to print."""
    if _DEEP_KEY.search(text):
        raise ValueError(_TOO_DEEP)
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:  # Python's own limit on the digits of an integer
        raise ValueError(_TOO_LARGE) from None
    _check(table, 0)
    return table


def _check(value: object, depth: int) -> None:
    if depth > _DEPTH:
        raise ValueError(_TOO_DEEP)
    if isinstance(value, int) and value.bit_length() > 64:
        raise ValueError(_TOO_LARGE)
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check(inner, depth + 1)
