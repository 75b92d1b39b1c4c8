"""Show that `arena review` finds real mistakes, and measure how fast it is.

Run from the repository's root: python -m benchmarks.review [PART ...] [--scale N]

Seeds count from 0, and intervals are 95%. All the parts take about four minutes of one core.
"""

import argparse
import math
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

from arena_cli.replay.move_review import Z_95, MoveReview, review_move
from scopone import SETTEBELLO, Deal, Move, Player, Rules, View, fast, play_match
from scopone.bots import HOUSE, greedy, search

RULES = (Rules.named("automatic"), Rules.named("traditional"))
BLUNDER_POINTS = 1.0
_BOT_ITERATIONS = 4000
_JUDGE_ITERATIONS = 20_000

Planter = Callable[[View, Move], Move | None]
"""Given a good bot's move: a blunder to make instead, if the position has one."""


def good_bot(seed: int) -> Player:
    return search.player(Random(seed), iterations=_BOT_ITERATIONS)


def decisions(players: Sequence[Player], rules: Rules, seed: int) -> Iterator[tuple[View, Move]]:
    """The unforced moves of one deal."""
    deal = Deal.shuffled(seed, 0, rules)
    while (seat := deal.turn) is not None:
        view = deal.view(seat)
        deal = deal.after(players[seat](view))
        if len(view.legal) > 1:
            yield view, deal.plays[-1].move


def house_reviews(rules: Rules, deals: int) -> dict[str, list[list[MoveReview]]]:
    """For each bot and deal, its moves against house/greedy."""

    def reviews(player: Player, seed: int) -> list[MoveReview]:
        made = decisions([player, greedy.play] * 2, rules, seed)
        return [review_move(view, move) for view, move in made if view.side == 0]

    return {
        name: [reviews(HOUSE[name](Random(seed)), seed) for seed in range(deals)]
        for name in ("random", "greedy", "search")
    }


def passed_up(view: View, good: Move) -> Move | None:
    """By rule, with no simulation: where the bot takes a scopa or the settebello, it doesn't."""

    def takes_prize(move: Move) -> bool:
        settebello = bool(move.captured) and SETTEBELLO in (move.card, *move.captured)
        return settebello or view.is_scopa(move)

    others = [move for move in view.legal if not takes_prize(move)]
    return Random(str(view.hand)).choice(others) if others and takes_prize(good) else None


def judged_bad(view: View, good: Move) -> Move | None:
    """A random move, if a tree search that tries all moves often puts it a point behind."""
    rng = Random(str(view.hand))
    other = rng.choice(view.legal)
    if other == good:
        return None
    judged = fast.search(view, _JUDGE_ITERATIONS, rng, exploration=20)
    margins = {each.move: each.margin for each in judged.estimates}
    return other if margins[good] - margins[other] >= BLUNDER_POINTS else None


def blunders_found(plant: Planter, rules: Rules, deals: int) -> list[bool]:
    """For each blunder that can be planted in a good bot's games, whether it is marked."""
    return [
        review_move(view, blunder).is_mistake
        for seed in range(deals)
        for view, good in decisions([good_bot(seed)] * 4, rules, seed)
        if (blunder := plant(view, good))
    ]


def corrected(bot: Callable[[View], Move], view: View) -> Move:
    move = bot(view)
    if len(view.legal) > 1 and (review := review_move(view, move)).is_mistake:
        return review.best
    return move


def corrected_wins(bot: Callable[[View], Move], rules: Rules, boards: int) -> list[float]:
    """The share of each duplicate board that a bot, corrected, wins against itself."""
    better = partial(corrected, bot)
    seatings: list[list[Player]] = [[better, bot] * 2, [bot, better] * 2]
    return [
        sum(play_match(seatings[side], seed, rules).winner == side for side in (0, 1)) / 2
        for seed in range(boards)
    ]


def half_width(values: Sequence[float]) -> float:
    return Z_95 * statistics.stdev(values) / math.sqrt(len(values))


def order_part(rules: Rules, scale: float) -> Iterator[str]:
    for name, deals in house_reviews(rules, round(20 * scale)).items():
        moves = [review for deal in deals for review in deal]
        loss = statistics.mean(review.loss for review in moves)
        residuals = [sum(review.loss - loss for review in deal) for deal in deals]
        error = half_width(residuals) * len(deals) / len(moves)
        marked = statistics.mean(review.is_mistake for review in moves)
        yield f"{name} loses {loss:.3f} ± {error:.3f}; {marked:.1%} of {len(moves):,} are marked"


def blunders_part(rules: Rules, scale: float) -> Iterator[str]:
    for plant, deals in ((judged_bad, 16), (passed_up, 30)):
        found = blunders_found(plant, rules, round(deals * scale))
        yield f"{plant.__name__}: {sum(found)} of {len(found)} are marked"


def corrected_part(rules: Rules, scale: float) -> Iterator[str]:
    shares = corrected_wins(greedy.play, rules, round(50 * scale))
    won = f"{statistics.mean(shares):.1%} ± {half_width(shares):.1%}"
    yield f"greedy, corrected, wins {won} of {2 * len(shares):,} matches against greedy"


def speed_part(rules: Rules, scale: float) -> Iterator[str]:
    def cpu_s(*words: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-m", "arena_cli", *words], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    # The command should find the engine compiled.
    for view, move in decisions([greedy.play] * 4, rules, 0):
        review_move(view, move)
    boards = round(10 * scale)
    with tempfile.TemporaryDirectory() as folder:
        log = f"{folder}/log.jsonl"
        flags = f"--boards {boards} --seed 0 --rules {rules}".split()
        cpu_s("match", "house/greedy", "house/greedy", *flags, "--log", log)
        yield f"{2 * boards} matches, both sides, take {cpu_s('review', log):.1f} s of CPU"


PARTS = {
    "order": order_part,
    "blunders": blunders_part,
    "corrected": corrected_part,
    "speed": speed_part,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure `arena review`.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--scale", type=float, default=1, help="play this many times the deals")
    options = parser.parse_args()
    if not set(options.parts) <= PARTS.keys() or not 0.1 <= options.scale <= 1000:
        parser.error(f"choose parts from {', '.join(PARTS)}, and a scale from 0.1 to 1000")
    for name in options.parts or PARTS:
        for rules in RULES:
            for line in PARTS[name](rules, options.scale):
                print(f"{rules}: {line}", flush=True)


if __name__ == "__main__":
    main()
