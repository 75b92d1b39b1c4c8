"""Fit house/master's policy by self-play, and write its weights into the package.

Run from the repository's root: python -m tools.train_master automatic traditional [--steps N]

The method is REINFORCE with a baseline and an entropy bonus, stepped by Adam. The bonus keeps the
policy soft: a move's log-odds come to be about its worth in points, divided by `ENTROPY`.
"""

import argparse
import json
import math
from random import Random
from typing import Any

import numpy as np
from numba import njit

from scopone import Rules
from scopone.fast.bits import Integers
from scopone.fast.chance import Luck, new_luck
from scopone.fast.master import policy
from scopone.fast.master.policy import FEATURES, LEVELS, Reals
from scopone.fast.playout import weight_of
from scopone.fast.position import Position, after, legal_moves, margin, new_moves

ENTROPY = 0.04
DEALS_A_STEP = 2000
FIRST_RATE = 0.12
DECAY = 0.002


def add_gradient(
    deals: Integers,
    switches: tuple[bool, bool, bool],
    factors: Reals,
    gradient: Reals,
    luck: Luck,
    moves: Integers,
) -> None:
    """Plays each deal, a row of four hands and a table, with the policy in every seat."""
    odds, signals = np.empty(len(moves)), np.empty(8, np.int64)
    # For each move weighed in a deal: its features; its slope, side, baseline and entropy term.
    levels, terms = np.empty((len(moves), FEATURES), np.uint8), np.empty((len(moves), 4))
    for deal in deals:
        zero, weighed = deal[0] * 0, 0
        signals[:] = 0
        hands = (deal[0], deal[1], deal[2], deal[3])
        position = Position(hands, deal[4], (zero, zero), (zero, zero), zero, zero, *switches)
        for plays_left in range(36, 0, -1):
            found, chosen = legal_moves(position, moves), 0
            if found > 1:
                total = policy.weigh_moves(
                    position, plays_left, signals, factors, moves, odds, found
                )
                chosen, entropy = policy.draw(odds, found, total, luck), 0.0
                piles = (weight_of(position.piles[0]) >> 8) - (weight_of(position.piles[1]) >> 8)
                baseline = position.scope[0] - position.scope[1] + 0.007 * piles
                for number in range(found):
                    chance = odds[number] / total
                    terms[weighed + number, 3] = surprise = -math.log(chance)
                    entropy += chance * surprise
                for number in range(found):
                    chance = odds[number] / total
                    own = policy.features(position, plays_left, signals, moves[number])
                    for feature in range(FEATURES):
                        levels[weighed, feature] = own[feature]
                    terms[weighed, 0] = (number == chosen) - chance
                    terms[weighed, 1], terms[weighed, 2] = 1 - 2 * (position.turn & 1), baseline
                    terms[weighed, 3] = chance * (terms[weighed, 3] - entropy)
                    weighed += 1
            policy.note_play(signals, position, moves[chosen])
            position = after(position, moves[chosen])
        result = margin(position, 0)
        for row in range(weighed):
            advantage = terms[row, 1] * (result - terms[row, 2])
            step = terms[row, 0] * advantage + ENTROPY * terms[row, 3]
            for feature in range(FEATURES):
                gradient[feature, levels[row, feature]] += step


def shuffled(rng: np.random.Generator) -> Integers:
    decks = rng.permuted(np.tile(1 << np.arange(40), (DEALS_A_STEP, 1)), axis=1)
    return np.add.reduceat(decks, range(0, 40, 9), axis=1)


def train(rules: Rules, steps: int) -> Reals:
    rng, luck, moves = np.random.default_rng(0), new_luck(Random(0)), new_moves()
    switches = rules.take_all, rules.figure_sums, rules.must_capture
    play: Any = njit(add_gradient)
    weights, mean, square = np.zeros((3, FEATURES, LEVELS))
    for step in range(steps):
        gradient = -DECAY * weights
        play(shuffled(rng), switches, np.exp(weights), gradient, luck, moves)
        mean += 0.2 * (gradient - mean)
        square += max(0.02, 1 / (step + 1)) * (gradient**2 - square)
        # The added constant keeps a level that is rarely seen from drifting.
        weights += FIRST_RATE * (1 - step / steps) * mean / (np.sqrt(square) + 3)
    return weights


def save(rules: Rules, weights: Reals) -> None:
    rows = np.rint(100 * weights).astype(int).tolist()
    lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
    policy.weights_file(rules.must_capture).write_text(f"[\n{lines}\n]\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit house/master's policy by self-play.")
    parser.add_argument("rules", nargs="+", choices=["automatic", "traditional"])
    parser.add_argument("--steps", type=int, default=700, help=f"of {DEALS_A_STEP} deals each")
    options = parser.parse_args()
    for rules in map(Rules.named, options.rules):
        save(rules, train(rules, options.steps))


if __name__ == "__main__":
    main()
