"""How a good player chooses without searching: a softmax over features of each move.

The features use only what the seat to move can see, so the policy can stand in for any seat, both
to play a deal out and to judge how likely a past play was. `tools/train_master.py` fits it.
"""

import json
from pathlib import Path
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scopone.deck import ALL_CARDS, SETTEBELLO
from scopone.fast.bits import Integers, count, first
from scopone.fast.captures import DENARI, capturers, whole_ranks
from scopone.fast.chance import Luck, random_bits
from scopone.fast.compiling import helper, kernel
from scopone.fast.playout import weight_of
from scopone.fast.position import Position
from scopone.fast.tables import OF_VALUE

Reals: TypeAlias = NDArray[np.float64]

FEATURES: Final = 14
LEVELS: Final = 128
"""Each feature of a move is a number below this, and each number has its own weight."""

_ALL: Final = ALL_CARDS.bits
_SETTEBELLO: Final = SETTEBELLO.bit
_ACES, _SIXES, _SEVENS = (int(OF_VALUE[value]) for value in (1, 6, 7))
_LAID: Final = 4


def weights_file(must_capture: bool) -> Path:
    return Path(__file__).with_name(f"weights_{'forced' if must_capture else 'free'}.json")


def load_weights(must_capture: bool) -> Reals:
    """By feature and level, what a move gains in log-odds. The file has hundredths."""
    return np.array(json.loads(weights_file(must_capture).read_bytes()), np.float64) / 100


def new_signals() -> Integers:
    """By seat, the cards that could have captured when it discarded; then the ranks it laid."""
    return np.zeros(2 * _LAID, np.int64)


@helper
def note_play(signals: Integers, position: Position, move: int) -> None:
    if not move & position.table:
        signals[position.turn] |= capturers(position.table, position.figure_sums)
        signals[_LAID + position.turn] |= whole_ranks(move)


@kernel
def weigh_moves(
    position: Position,
    plays_left: int,
    signals: Integers,
    factors: Reals,
    moves: Integers,
    odds: Reals,
    found: int,
) -> float:
    """Writes each move's odds, given the weights' exponentials. Returns their sum."""
    total = 0.0
    for number in range(found):
        levels = features(position, plays_left, signals, moves[number])
        product = 1.0
        for feature in range(FEATURES):
            product *= factors[feature, np.uint64(levels[feature])]
        odds[number] = product
        total += product
    return total


@helper
def draw(odds: Reals, found: int, total: float, luck: Luck) -> int:
    """A move's number, with a chance in proportion to its odds."""
    left = random_bits(luck) * 2.0**-63 * total
    chosen = 0
    for number in range(found - 1):
        left -= odds[number]
        chosen += int(left >= 0)
    return chosen


@helper
def features(position: Position, plays_left: int, signals: Integers, move: int) -> tuple[int, ...]:
    """Each is a few small facts, packed as the digits of a mixed-radix number."""
    turn, table, (pile, other_pile) = position.turn, position.table, position.piles
    hand = position.hands[turn]
    card, taken = move & hand, move & table
    captures = int(taken != 0)
    gained, left, kept = move * captures, table ^ (taken if captures else card), hand ^ card
    unseen = _ALL ^ (hand | table | pile | other_pile)
    following, partner, previous = turn + 1 & 3, turn + 2 & 3, turn + 3 & 3
    suspect = unseen & ~signals[following]  # what the next seat has not passed up

    rounds, order = plays_left - 1 >> 2, -plays_left & 3  # The dealer's order is 3.
    phase, deals = min(rounds >> 1, 3), order & 1
    rank, lying, total = whole_ranks(card), count(left), weight_of(left) & 255
    able, sweeping = capturers(left, position.figure_sums), _sweepers(position, left, total)
    threats = sweeping & unseen

    played = first(card) * 2 + captures

    material = min(count(taken), 5) * 4 + _up_to(3, gained & DENARI)
    material = material * 2 + (max(count(pile & DENARI), count(other_pile & DENARI)) > 5)
    material = material * 2 + (max(count(pile), count(other_pile)) > 20)

    primiera = _up_to(2, gained & _SEVENS) * 9 + _up_to(2, gained & _SIXES) * 3
    primiera = (primiera + _up_to(2, gained & _ACES)) * 2 + (gained & _SETTEBELLO != 0)
    primiera = primiera * 2 + (max(count(pile & _SEVENS), count(other_pile & _SEVENS)) > 2)

    copies = min(first(card) // 12, 2) + (first(card) >= 28)  # A to 3, 4 to 6, 7, or a figure
    copies = ((copies * 4 + count(kept & rank)) * 4 + count(unseen & rank)) * 2 + captures

    scopa = (_up_to(4, threats) * 2 + (threats & suspect != 0)) * 3 + _up_to(2, kept & sweeping)
    scopa = (scopa * 2 + (lying == 1)) * 2 + captures if sweeping else 120 + (left == 0)

    scopa_by_round = (_up_to(4, threats & suspect) if left else 5) * 20 + rounds * 2 + (order == 3)

    signalled = _up_to(3, threats) * 2 + (threats & signals[_LAID + following] != 0)
    signalled = signalled * 2 + (threats & signals[_LAID + partner] != 0)
    signalled = signalled * 2 + (threats & signals[_LAID + previous] != 0)
    signalled = signalled * 2 + (threats & signals[partner] != 0)
    signalled = signalled * 2 + (threats & signals[previous] != 0)

    their_captures = (_up_to(15, able & suspect) * 4 + phase) * 2 + captures
    own_captures = ((_up_to(3, able & kept) * 8 + min(lying, 7)) * 2 + deals) * 2 + captures

    exposed = able & _SETTEBELLO
    sevens = (exposed & unseen != 0) + 2 * (exposed & kept != 0) + 3 * (left & _SETTEBELLO != 0)
    sevens = (sevens * 3 + _up_to(2, able & unseen & _SEVENS)) * 2 + (left & _SEVENS != 0)
    sevens = (sevens * 2 + (kept & _SEVENS != 0)) * 2 + (suspect & _SEVENS != 0)

    # The spariglio: ranks of which an odd number are still in play.
    odd = pile | other_pile | gained
    odd ^= odd >> 2
    unpaired = ((_up_to(7, (odd ^ odd >> 1) & DENARI) * 4 + phase) * 2 + deals) * 2 + captures

    last_capture = ((min(rounds, 3) * 4 + order) * 4 + min(lying, 3)) * 2 + captures
    table_total = min(total, 31) * 4 + (min(lying, 4) & 3)

    contested = left & whole_ranks(unseen)
    reserved = left & whole_ranks(kept) & ~contested
    matches = (_up_to(3, contested & DENARI) * 4 + _up_to(3, contested)) * 4 + _up_to(3, reserved)
    matches = matches * 2 + captures

    return (
        played,
        material,
        primiera,
        copies,
        scopa,
        scopa_by_round,
        signalled,
        their_captures,
        own_captures,
        sevens,
        unpaired,
        last_capture,
        table_total,
        matches,
    )


@helper
def _up_to(most: int, cards: int) -> int:
    return min(count(cards), most)


@helper
def _sweepers(position: Position, table: int, total: int) -> int:
    """The cards that clear a table with one sum, or under `take_all` with a match and a sum."""
    highest, cards = 10 if position.figure_sums else 7, count(table)
    whole: int = OF_VALUE[total if total <= highest or cards == 1 else 0]
    if not position.take_all or total & 1 or total > 20:
        return whole
    half: int = OF_VALUE[total >> 1]
    return whole | half if table & half and (total <= 2 * highest or cards == 2) else whole
