"""How long a tournament is, from its settings."""

import math

from arena.values import Format, Settings
from arena_core.formats.interface import round_robin_rounds, swiss_rounds

MOST_ROUNDS = 1000
MOST_BOARDS = 100_000

# A deal gives four points and its scope, less the ties. Three is a lean one.
_LEAN_DEAL_POINTS = 3


def rounds_for(settings: Settings, entrants: int) -> int:
    if settings.format is Format.ROUND_ROBIN:
        return round_robin_rounds(entrants)
    return settings.rounds or swiss_rounds(entrants)


def worst_round_s(settings: Settings) -> float:
    """One pairing's matches in a row, each close to the end and with every clock run down."""
    rules = settings.rules
    deals = math.ceil((2 * rules.target - 1) / _LEAN_DEAL_POINTS)
    match_ms = deals * 4 * rules.hand_size * settings.move_ms + 4 * settings.bank_ms
    return 2 * settings.boards * match_ms / 1000
