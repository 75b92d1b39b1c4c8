"""Bounds on a tournament's length, and its likely length, in any format."""

import math

from arena.values import Settings
from scopone import Rules

MOST_ROUNDS = 1000
MOST_BOARDS = 100_000

# A deal gives four points and its scope, less the ties. Three is a low total.
_LOW_DEAL_POINTS = 3
# The target divided by the deals in a match, for house/greedy against itself; by `take_all`.
_TARGET_POINTS_A_DEAL = {True: 3.8, False: 2.4}


def worst_round_s(settings: Settings) -> float:
    """One pairing's matches in a row, each close to the end and with every clock run down."""
    rules = settings.rules
    deals = math.ceil((2 * rules.target - 1) / _LOW_DEAL_POINTS)
    match_ms = deals * 4 * rules.hand_size * settings.move_ms + 4 * settings.bank_ms
    return 2 * settings.boards * match_ms / 1000


def likely_deals(rules: Rules) -> float:
    return max(1.0, rules.target / _TARGET_POINTS_A_DEAL[rules.take_all])


def likely_round_s(settings: Settings, pairings: int, tables: int | None) -> float:
    """If each move takes all of its time. Without `tables`, each pairing has one of its own."""
    move_ms = settings.move_ms + settings.margin_ms * settings.fixed_pace
    moves = likely_deals(settings.rules) * 4 * settings.rules.hand_size
    boards_in_a_row = math.ceil(pairings * settings.boards / (tables or pairings))
    return boards_in_a_row * 2 * moves * move_ms / 1000
