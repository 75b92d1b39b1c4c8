"""A "Did you mean" hint for a mistyped name."""

import difflib
from collections.abc import Callable, Iterable
from typing import Final

_COMPARED_CHARS: Final = 200


def did_you_mean(typed: str, known: Iterable[str], key: Callable[[str], str] = str.casefold) -> str:
    """A sentence to append to an error, or nothing if no known name is near by its `key`."""
    by_key = {key(each): each for each in known}
    nearest = difflib.get_close_matches(key(typed[:_COMPARED_CHARS]), by_key, n=1)
    return f' Did you mean "{by_key[nearest[0]]}"?' if nearest else ""
