"""Upper bounds on a tournament's length, in any format."""

import math

from arena.values import Settings

MOST_ROUNDS = 1000
MOST_BOARDS = 100_000

# A deal gives four points and its scope, less the ties. Three is a low total.
_LOW_DEAL_POINTS = 3


def worst_round_s(settings: Settings) -> float:
    """One pairing's matches in a row, each close to the end and with every clock run down."""
    rules = settings.rules
    deals = math.ceil((2 * rules.target - 1) / _LOW_DEAL_POINTS)
    match_ms = deals * 4 * rules.hand_size * settings.move_ms + 4 * settings.bank_ms
    return 2 * settings.boards * match_ms / 1000
