"""A knockout's ties, from its seeding and its results so far. See docs/organiser/knockout.md."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from arena_core.referee.totals import PairingResult


@dataclass(frozen=True)
class TieNode:
    """A place in the bracket. A side is None until it is decided, or if nobody comes from it."""

    round: int
    sides: tuple[str | None, str | None]
    result: PairingResult | None
    third_place: bool = False

    @property
    def winner(self) -> str | None:
        """The better seed is paired first, and goes through if the tie ends level."""
        if (result := self.result) is None:
            return None
        behind = result.totals.first_wins < result.totals.second_wins
        return result.second if behind else result.first

    @property
    def loser(self) -> str | None:
        if (result := self.result) is None:
            return None
        return result.second if self.winner == result.first else result.first


def knockout_rounds(entrants: int) -> int:
    return max(0, entrants - 1).bit_length()


def ties_by_round(entrants: int, *, third_place: bool) -> list[int]:
    """How many are played in each round, if nobody leaves."""
    places = [1 << left for left in reversed(range(knockout_rounds(entrants)))]
    ties = [min(each, entrants - each) for each in places]
    return [*ties[:-1], 2] if third_place and entrants > 3 else ties


def seed_order(rounds: int) -> list[int]:
    """Seeds from 0, down the first round. The best 2ⁿ can meet only in the last n rounds."""
    order = [0]
    for _ in range(rounds):
        order = [each for seed in order for each in (seed, 2 * len(order) - 1 - seed)]
    return order


def tree(
    seeded: Sequence[str], results: Iterable[PairingResult], *, third_place: bool
) -> list[TieNode]:
    """Every tie in order of play: by round, then from the top, with the final last."""
    # Whoever is still in has had one pairing or bye in each round, so its nth is of round n.
    history = defaultdict(list)
    for result in results:
        for bot in filter(None, (result.first, result.second)):
            history[bot].append(result)

    def node(round: int, sides: Sequence[str | None], *, third_place: bool = False) -> TieNode:
        played = (history[bot][round - 1] for bot in sides if bot and len(history[bot]) >= round)
        return TieNode(round, (sides[0], sides[1]), next(played, None), third_place)

    rounds, nodes = knockout_rounds(len(seeded)), list[TieNode]()
    through = [seeded[seed] if seed < len(seeded) else None for seed in seed_order(rounds)]
    for round in range(1, rounds + 1):
        if third_place and round == rounds > 1:
            nodes.append(node(round, [semi.loser for semi in nodes[-2:]], third_place=True))
        ties = [node(round, through[at : at + 2]) for at in range(0, len(through), 2)]
        nodes += ties
        through = [tie.winner for tie in ties]
    return nodes
