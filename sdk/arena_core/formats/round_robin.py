"""Everyone meets everyone once, by the circle method."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from arena.values import Settings
from arena_core.formats.interface import Round, RoundInput, TournamentFormat, mispaired


class RoundRobin(TournamentFormat):
    label = "round robin"
    late_entry_refusal = "a round robin's schedule is fixed when it starts."
    refused_settings: Mapping[str, str] = {
        "rounds": "a round robin has as many rounds as its field needs"
    }

    def length(self, settings: Settings, entrants: int) -> int:
        return round_robin_rounds(entrants)

    def pair(self, before: RoundInput) -> tuple[Round, Sequence[Round]]:
        return pair_round_robin(list(before.ids.values()), before.active_ids, before.round), ()

    def audit(self, rounds: Iterable[tuple[RoundInput, Round]]) -> Iterable[str]:
        starters: list[int] = []
        for before, paired in rounds:
            starters = starters or before.active_ids
            due = pair_round_robin(starters, before.active_ids, before.round)
            if paired.pairs != due.pairs or {*paired.byes} != {*due.byes}:
                raise mispaired(before, paired, due)
        return ()


def round_robin_rounds(entrants: int) -> int:
    """The rounds it takes for everyone to meet everyone: none if there is nobody to meet."""
    if entrants < 2:
        return 0
    return entrants if entrants % 2 else entrants - 1


def pair_round_robin(starters: Sequence[int], active: Collection[int], number: int) -> Round:
    """Round `number`, from 1, of the fixed schedule for `starters`, who are in seed order.

    Whoever is due to meet someone no longer `active` has a bye. After its last round the
    schedule starts again.
    """
    if number < 1:
        raise ValueError(f"there is no round {number}: rounds are numbered from 1")
    present = set(active)
    pairs: list[tuple[int, int]] = []
    byes: list[int] = []
    for places in circle_round(len(starters) + len(starters) % 2, number - 1):
        match [starters[p] for p in places if p < len(starters) and starters[p] in present]:
            case [first, second]:
                pairs.append((first, second))
            case [alone]:
                byes.append(alone)
    return Round(tuple(pairs), tuple(byes))


def circle_round(size: int, turn: int) -> list[tuple[int, int]]:
    """The sorted pairs of an even number of places, after the circle has turned `turn` times.

    Place 0 stays still while the rest move round it, so places 0 and 1 meet last.
    """
    ring = [0, *(1 + (step - turn) % (size - 1) for step in range(size - 1))]
    facing = zip(ring[: size // 2], reversed(ring), strict=False)
    return sorted((min(pair), max(pair)) for pair in facing)
