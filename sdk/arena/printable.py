"""Escapes text from a user, a bot or a log, so that it can't send a terminal a command."""

import re
from typing import Final

UNPRINTABLE: Final = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Control characters, line separators, bidirectional overrides and lone surrogates."""


def printable(text: str, keep: str = "\n") -> str:
    """`text` with its unprintable characters, other than those in `keep`, as Python escapes."""
    return UNPRINTABLE.sub(lambda hit: hit[0] if hit[0] in keep else ascii(hit[0])[1:-1], text)
