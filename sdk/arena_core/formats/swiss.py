"""Swiss pairing: no rematch, no second bye, then nearest score. See docs/reference/pairing.md."""

from collections.abc import Iterable, Iterator, Sequence

from arena.values import Settings
from arena_core.formats.interface import (
    PairingRuleError,
    Round,
    RoundInput,
    TournamentFormat,
    mispaired,
)
from arena_core.formats.round_robin import round_robin_rounds
from arena_core.formats.standings import results_by_entrant
from arena_core.formats.swiss_costs import Contender, PairingCosts, Pairs
from arena_core.formats.swiss_matching import best_round
from arena_core.formats.swiss_schedule import circle_schedule, find_schedule

# log2(entrants) rounds single out a winner; these settle the places behind it.
_SETTLING_ROUNDS = 2


class Swiss(TournamentFormat):
    label = "Swiss"

    def length(self, settings: Settings, entrants: int) -> int:
        return settings.rounds or swiss_rounds(entrants)

    def pair(self, before: RoundInput) -> tuple[Round, Sequence[Round]]:
        return pair_swiss(_contenders(before), before.rounds - before.round + 1, before.plan)

    def check_round(self, before: RoundInput, paired: Round) -> None:
        if (byes := len(paired.byes)) > 1:
            raise PairingRuleError(
                f"round {before.round} has {byes} byes, and a Swiss round has at most 1"
            )
        super().check_round(before, paired)

    def audit(self, rounds: Iterable[tuple[RoundInput, Round]]) -> Iterator[str]:
        plan: Sequence[Round] = ()
        for before, paired in rounds:
            field, rounds_left = _contenders(before), before.rounds - before.round + 1
            due, plan = pair_swiss(field, rounds_left, plan)
            if paired == due:
                continue
            # The version that paired it may have broken a tie, or searched for a plan, another way.
            costs = PairingCosts(field)
            pairs = costs.to_pairs(paired)
            if costs.to_round(pairs) != paired:
                raise mispaired(before, paired, due)
            if costs.of_round(pairs) <= costs.of_round(best_round(costs)):
                continue
            # Only a plan, found by any search, can put a costlier round in place of the best.
            if not (_may_reach_dead_end(costs, rounds_left) and _has_no_rematch(costs, pairs)):
                raise mispaired(before, paired, due)
            yield (
                f"that round {before.round} had to be paired as it was to avoid a later rematch: "
                "it has none itself, but it is not the best round, nor the one this version plans"
            )


def swiss_rounds(entrants: int) -> int:
    """The default length of a Swiss tournament, which never forces a rematch."""
    return min((entrants - 1).bit_length() + _SETTLING_ROUNDS, round_robin_rounds(entrants))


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
        draft = [costs.to_pairs(planned) for planned in plan]
        schedule = next(_schedules(costs, best, rounds_left, draft), schedule)
    now, *later = map(costs.to_round, schedule)
    return now, tuple(later)


def _contenders(before: RoundInput) -> list[Contender]:
    ids = before.ids
    return [
        Contender(ids[bot], seed, own.points, tuple(ids[o] for o in own.opponents), own.byes)
        for seed, (bot, own) in enumerate(results_by_entrant(ids, before.results).items())
        if bot in before.active
    ]


def _has_no_rematch(costs: PairingCosts, pairs: Pairs) -> bool:
    return costs.is_new(pair for pair in pairs if costs.bye not in pair)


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
    draft = sorted(draft, key=lambda pairs: len(shared.intersection(pairs)))
    for rounds, second_byes in aims:
        if second_byes or costs.is_new(best):
            later = find_schedule(costs, rounds - 1, draft, after=best, second_byes=second_byes)
            if later is not None:
                yield [best, *later]
        whole = find_schedule(costs, rounds, draft, after=[], second_byes=second_byes)
        if whole is not None:
            yield sorted(whole, key=costs.of_round)
