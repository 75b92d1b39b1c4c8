"""Trains a bot by self-play, exports it, measures it, and submits it if asked.

    python examples/learning/train.py my-bot --submit learner

A network with one hidden layer scores each legal move, and REINFORCE improves it. Each deal is
played several times, so that a playout is judged against others that had the same cards.
"""

import argparse
import math
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

import arena
from arena.loading import load_bot
from scopone import RULE_SETS, Deal, Player, Rules, encoding, play_match
from scopone.bots import HOUSE

HIDDEN = 32
DEALS_A_STEP = 8
PLAYOUTS = 6
LEARNING_RATE = 0.02

Array: TypeAlias = NDArray[Any]
Weights: TypeAlias = dict[str, Array]
# The legal moves' features, and how the chosen move's log-probability depends on each one's score.
MoveSlopes: TypeAlias = tuple[Array, Array]


def hidden_layer(weights: Weights, features: Array) -> Array:
    return np.asarray(np.maximum(features @ weights["inner"] + weights["bias"], 0))


def probabilities(weights: Weights, features: Array) -> Array:
    scores = hidden_layer(weights, features) @ weights["outer"]
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def playout(deal: Deal, weights: Weights, rng: np.random.Generator) -> tuple[list[MoveSlopes], int]:
    """The policy plays all four seats. Slopes and the margin are both from side 0's standpoint."""
    decisions = []
    while deal.turn is not None:
        chosen = 0
        if len(deal.legal) > 1:
            features = encoding.move_features(deal.view(deal.turn))
            chances = probabilities(weights, features)
            chosen = int(chances.cumsum().searchsorted(rng.random() * chances.sum()))
            slopes = -chances
            slopes[chosen] += 1
            decisions.append((features, -slopes if deal.turn % 2 else slopes))
        deal = deal.after(deal.legal[chosen])
    ours, theirs = deal.points
    return decisions, ours - theirs


def experience(weights: Weights, rules: Rules, rng: np.random.Generator) -> Iterator[MoveSlopes]:
    """Decisions, each weighted by how much better than usual its playout went."""
    for _ in range(DEALS_A_STEP):
        deal = Deal.shuffled(rng.bytes(32), 0, rules)
        playouts = [playout(deal, weights, rng) for _ in range(PLAYOUTS)]
        usual = sum(margin for _, margin in playouts) / PLAYOUTS
        for decisions, margin in playouts:
            yield from ((features, slopes * (margin - usual)) for features, slopes in decisions)


def gradient(weights: Weights, decisions: Iterator[MoveSlopes]) -> Weights:
    features, slopes = map(np.concatenate, zip(*decisions, strict=True))
    hidden = hidden_layer(weights, features)
    back = np.outer(slopes, weights["outer"]) * (hidden > 0)
    return {"inner": features.T @ back, "bias": back.sum(axis=0), "outer": slopes @ hidden}


def train(rules: Rules, steps: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    return ascend(lambda weights: experience(weights, rules, rng), steps, rng)


def ascend(
    batch: Callable[[Weights], Iterator[MoveSlopes]], steps: int, rng: np.random.Generator
) -> Weights:
    """Climbs the gradient of each batch with Adam, at a rate that falls to nothing."""
    weights = {
        "inner": rng.normal(0, 0.15, (encoding.MOVE_FEATURES_SIZE, HIDDEN)),
        "bias": np.zeros(HIDDEN),
        "outer": rng.normal(0, 0.15, HIDDEN),
    }
    means = {name: np.zeros_like(array) for name, array in weights.items()}
    squares = {name: np.zeros_like(array) for name, array in weights.items()}
    for step in range(1, steps + 1):
        rate = LEARNING_RATE * (1 - (step - 1) / steps)
        for name, slope in gradient(weights, batch(weights)).items():
            means[name] += 0.1 * (slope - means[name])
            squares[name] += 0.01 * (slope**2 - squares[name])
            spread = np.sqrt(squares[name] / (1 - 0.99**step)) + 1e-8
            weights[name] += rate * means[name] / (1 - 0.9**step) / spread
        if step % 50 == 0:
            print(f"step {step} of {steps}", flush=True)
    return weights


def export(weights: Weights, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("bot.py", "bot.toml"):
        # An earlier export may have been edited since, so only the weights are ever replaced.
        if not (folder / name).exists():
            shutil.copy(Path(__file__).parent / "bot" / name, folder)
    np.savez(folder / "weights.npz", allow_pickle=False, **weights)


def measure(folder: Path, rules: Rules, boards: int) -> None:
    """Plays the exported bot on duplicate boards. The 95% interval is over boards."""
    bot = cast(Player, load_bot(folder))
    for name in ("random", "greedy"):
        rival = HOUSE[name](Random(0))
        seatings = ([bot, rival] * 2, [rival, bot] * 2)
        shares = [
            np.mean([play_match(seatings[side], board, rules).winner == side for side in (0, 1)])
            for board in range(boards)
        ]
        error = 1.96 * np.std(shares) / math.sqrt(boards)
        print(f"wins {np.mean(shares):.1%} +/- {error:.1%} of {2 * boards} matches against {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a Scopone bot by self-play.")
    parser.add_argument("folder", type=Path, help="where to export the bot")
    parser.add_argument("--rules", choices=RULE_SETS, default="automatic")
    parser.add_argument("--steps", type=int, default=500, help="updates of the weights")
    parser.add_argument("--boards", type=int, default=500, help="boards to measure on; 0 for none")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--submit", metavar="NAME", help="upload the bot under this name")
    options = parser.parse_args()
    if min(options.steps, options.boards, options.seed) < 0:
        parser.error("--steps, --boards and --seed can't be negative")

    rules = Rules.named(options.rules)
    export(train(rules, options.steps, options.seed), options.folder)
    print(f"exported to {options.folder}")
    if options.boards:
        measure(options.folder, rules, options.boards)
    if options.submit:
        try:
            with arena.Client() as client:
                print(f"submitted {client.submit(options.folder, name=options.submit)}")
        except arena.ArenaError as error:
            raise SystemExit(f"error: {error}") from None


if __name__ == "__main__":
    main()
