"""Text from a user, a bot or a log, made unable to send a terminal a command."""

import re
from typing import Final

# Controls other than newline, the marks that reorder text, and bytes that weren't text at all.
_UNSAFE: Final = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with whatever a terminal would act on spelt out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)
