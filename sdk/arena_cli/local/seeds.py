"""The cards that a `--seed` stands for, in every command that takes one."""

import re
from typing import Final

from arena_core.referee.plan import match_seed
from scopone import seed_bytes

# 64 digits are a log's seed, in hexadecimal.
_NUMBER: Final = re.compile("[0-9]{1,63}")


def board_seed(typed: str, board: int = 0) -> bytes:
    """Board 0 deals as the engine does from that number or text. The rest derive from it."""
    first = seed_bytes(int(typed) if _NUMBER.fullmatch(typed) else typed)
    return match_seed(first, round=1, pairing=0, board=board, half=0, attempt=1) if board else first
