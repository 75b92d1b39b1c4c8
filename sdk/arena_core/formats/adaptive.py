"""A budget of matches, spent where the top places are in doubt. See docs/organiser/formats.md."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from arena.values import EntrantStatus, Settings, Standing
from arena_core.base.phrases import count
from arena_core.formats import adaptive_minimum, standings
from arena_core.formats.adaptive_plan import AdaptivePlan
from arena_core.formats.interface import PairingRuleError, Round, RoundInput, TournamentFormat
from arena_core.referee.totals import PairingResult

_ELO_TOLERANCE = 0.5


class Adaptive(TournamentFormat):
    """The first round gives everyone the minimum. Each later round is one batch of pairings."""

    label = "adaptive"
    own_settings = ("matches", "places", "confidence", "min_matches")
    refused_settings: Mapping[str, str] = {
        "rounds": "an adaptive tournament lasts until its places are settled or its matches spent",
        "pause_s": "an adaptive tournament's rounds are many short batches, with no pause between",
    }
    stops_early = True

    def settings_refusal(self, settings: Settings) -> str | None:
        if settings.matches is None:
            return "an adaptive tournament needs a budget. Set matches; 40 an entrant is a start."
        if why := self.start_refusal(settings, max(2, settings.qualify_top or 0)):
            return f"{why}. Raise matches, or lower min_matches or boards."
        return None

    def start_refusal(self, settings: Settings, entrants: int) -> str | None:
        plan = AdaptivePlan.of(settings)
        if plan.opening(entrants) <= plan.budget:
            return None
        return (
            f"{entrants:,} entrants need {count(plan.matches(plan.opening(entrants)), 'match')} "
            f"to play {plan.matches(plan.minimum):,} each, and the budget is {settings.matches:,}"
        )

    def length(self, settings: Settings, entrants: int) -> int:
        plan = AdaptivePlan.of(settings)
        return 1 + math.ceil(max(0, plan.budget - plan.opening(entrants)) / plan.least_batch)

    def revised_length(self, before: RoundInput, paired: Round) -> int:
        plan = AdaptivePlan.of(before.settings)
        left = max(0, plan.budget - len(before.results) - len(paired.pairs))
        batch = max(plan.least_batch, len(paired.pairs) if before.round > 1 else 0)
        return before.round + math.ceil(left / batch)

    def planned_matches(self, settings: Settings, paired: int, rounds_left: int, field: int) -> int:
        plan = AdaptivePlan.of(settings)
        return plan.matches(plan.budget if rounds_left else paired)

    def likely_pairings(self, settings: Settings, entrants: int, tables: int) -> list[int]:
        plan = AdaptivePlan.of(settings)
        opening, batch = plan.opening(entrants), plan.batch(entrants, tables)
        return [opening, *(min(batch, left) for left in range(plan.budget - opening, 0, -batch))]

    def is_over(self, before: RoundInput) -> bool:
        return False  # `pair` decides, as it has the fit and can say why

    def pair(self, before: RoundInput) -> tuple[Round, Sequence[Round]]:
        from arena_core.formats.adaptive_fit import Contest  # slow to import, with NumPy

        plan = AdaptivePlan.of(before.settings)
        if before.round == 1:
            return Round(adaptive_minimum.opening(before.active_ids, plan.minimum), ()), ()
        contest = Contest(before, plan.places)
        owed = adaptive_minimum.owed(before, plan.minimum)
        left = plan.budget - len(before.results)
        if not owed and plan.confidence < 1 and contest.reaches(plan.confidence):
            return Round((), (), _settled(plan, contest.leaders, len(before.results))), ()
        if left <= 0:
            return Round((), (), _spent(plan, contest.leaders, contest.chance)), ()
        batch = plan.batch(len(before.ids), before.tables)
        pairs = owed + contest.telling_pairs(max(0, batch - len(owed)))
        return Round(tuple((before.ids[a], before.ids[b]) for a, b in pairs[:left]), ()), ()

    def check_round(self, before: RoundInput, paired: Round) -> None:
        plan, spent = AdaptivePlan.of(before.settings), len(before.results) + len(paired.pairs)
        if paired.byes:
            raise PairingRuleError(f"round {before.round} has a bye, and this format has none")
        if any(first == second for first, second in paired.pairs):
            raise PairingRuleError(f"an entrant meets itself in round {before.round}")
        if spent > plan.budget:
            raise PairingRuleError(
                f"round {before.round} brings the matches to {plan.matches(spent):,}, "
                f"and the budget is {plan.matches(plan.budget):,}"
            )
        if before.round == 1 or spent < plan.budget:
            adaptive_minimum.check(before, paired, plan.minimum)

    def audit(self, rounds: Iterable[tuple[RoundInput, Round]]) -> Iterable[str]:
        if any(rounds):
            yield "the choice of opponents, which is sampled, and that it stopped on time"

    def rank(
        self, entrants: Mapping[str, EntrantStatus], results: Sequence[PairingResult]
    ) -> list[Standing]:
        from arena_core.formats.adaptive_fit import fitted_ratings  # slow to import, with NumPy

        ratings = fitted_ratings(entrants, results)
        lines = standings.rank(entrants, results)
        return _by_rating(replace(line, elo=ratings.get(line.bot)) for line in lines)

    def allow_for_rounding(
        self, ranked: Sequence[Standing], logged: Sequence[Standing]
    ) -> Sequence[Standing]:
        stated = {line.bot: line.elo for line in logged}

        def allowed(line: Standing) -> Standing:
            if line.elo is None or (rating := stated.get(line.bot)) is None:
                return line
            is_near = abs(rating - line.elo) <= _ELO_TOLERANCE
            return replace(line, elo=rating) if is_near else line

        return _by_rating(map(allowed, ranked))

    def check_ending(self, before: RoundInput) -> None:
        from arena_core.formats.adaptive_fit import Contest  # slow to import, with NumPy

        plan = AdaptivePlan.of(before.settings)
        if len(before.results) >= plan.budget:
            return
        early = f"it ended after {plan.matches(len(before.results)):,} matches, within its budget"
        if owed := adaptive_minimum.owed(before, plan.minimum):
            raise PairingRuleError(f"{early}, but {owed[0][0]} had not played its minimum")
        chance = Contest(before, plan.places).chance
        # Another machine's draws differ. This is five standard errors of that difference.
        slack = 0.005 + 0.16 * math.sqrt(plan.confidence * (1 - plan.confidence))
        if plan.confidence == 1 or chance < plan.confidence - slack:
            raise PairingRuleError(
                f"{early}, but its places were not settled: their chance is {chance:.0%}"
            )


def _by_rating(lines: Iterable[Standing]) -> list[Standing]:
    """Entrants with the same rating share a rank, and are listed by name."""

    def merit(line: Standing) -> tuple[float, ...]:
        # A rating doesn't fall behind by itself, as points do: a leader must not win by leaving.
        status = line.status is not EntrantStatus.DISQUALIFIED, line.status is EntrantStatus.ACTIVE
        return *status, line.elo is not None, line.elo or 0

    best_first = sorted(sorted(lines, key=lambda line: line.bot), key=merit, reverse=True)
    places: dict[tuple[float, ...], int] = {}
    return [
        replace(line, rank=places.setdefault(merit(line), place))
        for place, line in enumerate(best_first, 1)
    ]


def _settled(plan: AdaptivePlan, leaders: Sequence[str], pairings: int) -> str:
    subject = "first place was" if len(leaders) == 1 else f"the top {len(leaders)} places were"
    return (
        f"{subject} settled with {100 * plan.confidence:g}% confidence, after "
        f"{plan.matches(pairings):,} of {count(plan.matches(plan.budget), 'match')}"
    )


def _spent(plan: AdaptivePlan, leaders: Sequence[str], chance: float) -> str:
    claim = f"{leaders[0]} is the best"
    if len(leaders) > 1:
        claim = f"the top {len(leaders)} are right, in that order"
    # Rounded down, so that a chance short of the confidence never reads as reaching it.
    percent = min(99, math.floor(100 * chance))
    budget = count(plan.matches(plan.budget), "match")
    return f"the budget of {budget} was spent, with a chance of {percent}% that {claim}"
