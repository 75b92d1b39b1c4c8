"""What the plays so far suggest about the hidden hands, and sampling that follows it.

Each unseen card gets a weight for each seat: how much likelier that seat's plays are with the card
than without, in the geometric mean over sampled hands. That is a mean-field approximation of the
posterior. A deal's chance is the product of its cards' weights, so deals are drawn directly.
"""

import math
from typing import Final, NamedTuple

import numpy as np

from scopone.fast.bits import Integers, first
from scopone.fast.chance import Luck, random_bits
from scopone.fast.compiling import helper, kernel
from scopone.fast.hidden import possible_cards
from scopone.fast.master.policy import Reals, new_signals, note_play, weigh_moves
from scopone.fast.position import Position, after, legal_moves, position_of
from scopone.view import View

# The share of plays taken to be random, so that no play rules a hand out.
_SURPRISE: Final = 0.1


class Belief(NamedTuple):
    known: Position
    plays_left: int
    unseen: int
    history: Integers
    """For each play so far: its move, and the table before it."""
    signals: Integers
    possible: Integers
    """The cards that the next seat, the partner and the previous seat could hold."""
    evidence: Reals
    """For those seats and each card, the log-likelihood ratios added up over samples."""
    chances: Reals
    """As `Hidden.ways`, with weights in place of counts; `[n, 2, a, b]` is for all three seats."""


def belief_of(view: View) -> Belief:
    """The belief of the seat to move. `infer` completes it."""
    history, table = [], view.table.bits
    for _, card, captured, _ in reversed(view.plays):
        table ^= captured.bits or card.bit
        history.append((card.bit | captured.bits, table))
    possible, others = possible_cards(view), [(view.seat + step) % 4 for step in (1, 2, 3)]
    a, b, _ = (view.hand_sizes[seat] for seat in others)
    return Belief(
        position_of(view),
        view.plays_left,
        view.unseen.bits,
        np.array(history[::-1], np.int64).reshape(-1, 2),
        new_signals(),
        np.array([possible[seat].bits for seat in others], np.int64),
        np.zeros((3, 40)),
        np.zeros((len(view.unseen) + 1, 3, a + 1, b + 1)),
    )


@kernel
def infer(
    belief: Belief, done: int, factors: Reals, luck: Luck, moves: Integers, odds: Reals
) -> None:
    """Adds one sample's evidence to that of the `done` so far, and notes the signals."""
    if not done:
        _tabulate(belief, 0.0)
    _add_evidence(belief, draw_deal(belief, luck), factors, moves, odds)
    _tabulate(belief, 1 / (done + 1))


@kernel
def draw_deal(belief: Belief, luck: Luck) -> Position:
    """A position that fits the view, with the chance that the evidence gives it."""
    chances, known = belief.chances, belief.known
    a, b = chances.shape[2] - 1, chances.shape[3] - 1
    left, following, partner = belief.unseen, 0, 0
    for n in range(len(chances) - 1, 0, -1):
        card = left & -left
        left ^= card
        point = (random_bits(luck) >> 10) * 2.0**-53 * chances[n, 2, a, b]
        is_next = int(point < chances[n, 0, a, b])
        is_partner = int(point < chances[n, 1, a, b]) - is_next
        following |= card * is_next
        partner |= card * is_partner
        a -= is_next
        b -= is_partner
    seat = known.turn
    hands = (known.hands[seat], following, partner, belief.unseen ^ following ^ partner)
    hands = (hands[-seat & 3], hands[1 - seat & 3], hands[2 - seat & 3], hands[3 - seat & 3])
    return _placed(known, hands, known.table, known.piles, seat)


@kernel
def _tabulate(belief: Belief, scale: float) -> None:
    """Fills `chances`, from the last unseen card to the first."""
    chances, n = belief.chances, 0
    chances[0, 2, 0, 0] = 1
    for card in range(39, -1, -1):
        if not belief.unseen >> card & 1:
            continue
        following = _weight_of(belief, 0, card, scale)
        partner = _weight_of(belief, 1, card, scale)
        previous = _weight_of(belief, 2, card, scale)
        for a in range(chances.shape[2]):
            for b in range(chances.shape[3]):
                total = following * chances[n, 2, a - 1, b] if a else 0.0
                chances[n + 1, 0, a, b] = total
                total += partner * chances[n, 2, a, b - 1] if b else 0.0
                chances[n + 1, 1, a, b] = total
                chances[n + 1, 2, a, b] = total + previous * chances[n, 2, a, b]
        n += 1


@helper
def _weight_of(belief: Belief, other: int, card: int, scale: float) -> float:
    possible: int = belief.possible[other] >> card & 1
    return possible * math.exp(scale * belief.evidence[other, card])


@kernel
def _add_evidence(
    belief: Belief, sample: Position, factors: Reals, moves: Integers, odds: Reals
) -> None:
    """Replays the deal, and weighs each play with every unseen card put in or taken out."""
    history, signals = belief.history, belief.signals
    for number in range(len(signals)):
        signals[number] = 0
    piles = (int(np.int64(0)), int(np.int64(0)))
    for number in range(len(history)):
        move, table, ago = history[number, 0], history[number, 1], len(history) - number
        seat, other, plays_left = sample.turn - ago & 3, (-ago & 3) - 1, belief.plays_left + ago
        hand = sample.hands[seat]
        for later in range(number, len(history), 4):
            hand |= history[later, 0] & ~history[later, 1]
        position = _placed(sample, (hand, hand, hand, hand), table, piles, seat)
        if other >= 0:
            usual = _likelihood(position, plays_left, signals, move, factors, moves, odds)
            cards = belief.possible[other]
            while cards:
                card = cards & -cards
                cards ^= card
                changed = hand ^ card
                rival = _placed(sample, (changed, changed, changed, changed), table, piles, seat)
                chance = _likelihood(rival, plays_left, signals, move, factors, moves, odds)
                ratio = math.log(chance / usual)
                belief.evidence[other, first(card)] += -ratio if hand & card else ratio
        note_play(signals, position, move)
        piles = after(position, move).piles


@kernel
def _likelihood(
    position: Position,
    plays_left: int,
    signals: Integers,
    move: int,
    factors: Reals,
    moves: Integers,
    odds: Reals,
) -> float:
    found = legal_moves(position, moves)
    if found == 1:
        return 1.0
    total = weigh_moves(position, plays_left, signals, factors, moves, odds, found)
    chance = _SURPRISE / found
    for number in range(found):
        if moves[number] == move:
            chance += (1 - _SURPRISE) * odds[number] / total
    return chance


@helper
def _placed(
    like: Position, hands: tuple[int, int, int, int], table: int, piles: tuple[int, int], turn: int
) -> Position:
    return Position(
        hands,
        table,
        piles,
        like.scope,
        turn,
        like.last_side,
        like.take_all,
        like.figure_sums,
        like.must_capture,
    )
