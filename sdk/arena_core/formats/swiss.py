"""Swiss pairing: no rematch, no second bye, then nearest score. See docs/reference/pairing.md."""

from collections.abc import Iterator, Sequence

from arena_core.formats.interface import Contender, Round
from arena_core.formats.swiss_costs import PairingCosts, Pairs
from arena_core.formats.swiss_matching import best_round
from arena_core.formats.swiss_schedule import circle_schedule, find_schedule


def pair_swiss(
    field: Sequence[Contender], rounds_left: int, plan: Sequence[Round] = ()
) -> tuple[Round, tuple[Round, ...]]:
    """The next round, and the plan to pass in when pairing the one after it.

    `rounds_left` includes this round. The plan is a way to play the later rounds without a
    rematch; it is empty if none is needed or none was found. A plan that withdrawals or late
    entries have spoiled is repaired. The order of `field` makes no difference.
    """
    if not field:
        return Round((), ()), ()
    costs = PairingCosts(field)
    best = best_round(costs)
    schedule = [best]
    if _may_reach_dead_end(costs, rounds_left):
        draft = [costs.to_tables(planned) for planned in plan]
        schedule = next(_schedules(costs, best, rounds_left, draft), schedule)
    now, *later = map(costs.to_round, schedule)
    return now, tuple(later)


def is_best(field: Sequence[Contender], paired: Round) -> bool:
    """Whether a round of the whole field is as cheap as the one that this version finds."""
    costs = PairingCosts(field)
    tables = costs.to_tables(paired)
    in_order = costs.to_round(tables) == paired
    return in_order and costs.of_round(tables) <= costs.of_round(best_round(costs))


def may_be_planned(field: Sequence[Contender], rounds_left: int, paired: Round) -> bool:
    """Whether a plan, found by any search, could have put this round in place of the best."""
    costs = PairingCosts(field)
    tables = costs.to_tables(paired)
    in_order = costs.to_round(tables) == paired
    return in_order and _may_reach_dead_end(costs, rounds_left) and _has_no_rematch(costs, tables)


def _has_no_rematch(costs: PairingCosts, tables: Pairs) -> bool:
    return costs.is_new(table for table in tables if costs.bye not in table)


def _fewest_unmet(costs: PairingCosts) -> int:
    return costs.size - 1 - max(map(len, costs.repeats))


def _may_reach_dead_end(costs: PairingCosts, rounds_left: int) -> bool:
    # Dirac's theorem: while everyone has yet to meet half the field, a round can be paired.
    return rounds_left > 1 and _fewest_unmet(costs) - (rounds_left - 1) < costs.size // 2


def _schedules(
    costs: PairingCosts, best: Pairs, rounds_left: int, draft: list[Pairs]
) -> Iterator[list[Pairs]]:
    """Schedules without a rematch, each starting with this round, the most desirable first."""
    if not _has_no_rematch(costs, best):
        return
    if not any(costs.repeats):
        yield [best, *circle_schedule(best, min(rounds_left, costs.size - 1) - 1)]
    aims = [(rounds_left, False)]
    if costs.bye is not None:
        aims.append((rounds_left, True))
    if 1 < _fewest_unmet(costs) < rounds_left:
        # Someone will run out of opponents before the end: plan as far as that.
        aims.append((_fewest_unmet(costs), False))
    # The draft's round that is most like the best one is the one to give up for it.
    shared = set(best)
    draft = sorted(draft, key=lambda tables: len(shared.intersection(tables)))
    for rounds, second_byes in aims:
        if second_byes or costs.is_new(best):
            later = find_schedule(costs, rounds - 1, draft, after=best, second_byes=second_byes)
            if later is not None:
                yield [best, *later]
        whole = find_schedule(costs, rounds, draft, after=[], second_byes=second_byes)
        if whole is not None:
            yield sorted(whole, key=costs.of_round)
