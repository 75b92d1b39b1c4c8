"""Learns to play like the winner of a log, and exports that as a bot.

    arena logs cup -o cup.jsonl.gz
    python examples/learning/imitate.py cup.jsonl.gz my-bot

This is behavioural cloning: the network of `train.py` is trained to give the highest probability to
the move that was made. One board in five is held out, to measure how often it picks that move.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from train import Array, MoveSlopes, Weights, ascend, export, measure, probabilities

import arena
from scopone import Rules, encoding

BATCH = 128
HELD_OUT_EVERY = 5

# The legal moves' features, and which of them was made.
Example: TypeAlias = tuple[Array, int]


def winner_of(log: Path) -> str:
    """The first in the standings; in a log of local matches, the bot that won the most."""
    if standings := arena.read_standings(log):
        return standings[0].bot
    wins = Counter(m.entrants[m.winner] for m in arena.read_log(log) if m.winner is not None)
    if not wins:
        raise SystemExit(f"error: {log} holds no match that was won.")
    return wins.most_common(1)[0][0]


def examples_of(log: Path, bot: str) -> tuple[list[Example], list[Example], Rules]:
    """Those to train on and those held out. Matches on the same cards stay together."""
    by_seed: dict[str, list[Example]] = {}
    for match in arena.read_log(log):
        for each in match.decisions:
            if each.bot == bot and not each.forced:
                example = (encoding.move_features(each.view), each.view.legal.index(each.move))
                by_seed.setdefault(match.seed, []).append(example)
                rules = match.rules
    if len(by_seed) < 2:
        raise SystemExit(f"error: {bot} plays fewer than two boards in {log}.")
    training: list[Example] = []
    held_out: list[Example] = []
    for number, examples in enumerate(by_seed.values()):
        (training if number % HELD_OUT_EVERY else held_out).extend(examples)
    return training, held_out, rules


def imitate(examples: Sequence[Example], steps: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)

    def batch(weights: Weights) -> Iterator[MoveSlopes]:
        for index in rng.integers(len(examples), size=BATCH):
            features, made = examples[index]
            slopes = -probabilities(weights, features)
            slopes[made] += 1
            yield features, slopes

    return ascend(batch, steps, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a Scopone bot to imitate another.")
    parser.add_argument("log", type=Path, help="from `arena logs` or `arena match --log`")
    parser.add_argument("folder", type=Path, help="where to export the bot")
    parser.add_argument("--bot", help="whom to imitate, as the log names it; default: the winner")
    parser.add_argument("--steps", type=int, default=500, help="updates of the weights")
    parser.add_argument("--boards", type=int, default=500, help="boards to measure on; 0 for none")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if min(options.steps, options.boards, options.seed) < 0:
        parser.error("--steps, --boards and --seed can't be negative")

    try:
        bot = options.bot or winner_of(options.log)
        training, held_out, rules = examples_of(options.log, bot)
    except (arena.ArenaError, OSError) as error:
        raise SystemExit(f"error: {error}") from None
    print(f"imitating {bot}, from {len(training)} decisions")
    weights = imitate(training, options.steps, options.seed)
    same = np.mean([probabilities(weights, moves).argmax() == made for moves, made in held_out])
    chance = np.mean([1 / len(moves) for moves, _ in held_out])
    print(f"agrees on {same:.1%} of {len(held_out)} held-out decisions; chance gives {chance:.1%}")
    export(weights, options.folder)
    print(f"exported to {options.folder}")
    if options.boards:
        measure(options.folder, rules, options.boards)


if __name__ == "__main__":
    main()
