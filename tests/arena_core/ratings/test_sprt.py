import math
import statistics
from random import Random

import pytest

from arena_cli.match.report import elo_of
from arena_core.ratings.sprt import SampleSums, Sprt, SprtVerdict

RUNS = 600
# 5%, and two and a half standard errors of a rate measured in so many runs.
MOST_ERRORS = 0.05 + 2.5 * math.sqrt(0.05 * 0.95 / RUNS)


def sample_of(values):
    sample = SampleSums()
    for value in values:
        sample = sample.plus(value)
    return sample


def run(test, draw):
    sample = SampleSums()
    while (verdict := test.verdict(sample)) is SprtVerdict.UNDECIDED:
        sample = sample.plus(draw())
    return verdict, sample.count


def unlike_bots(random, mean):
    return lambda: round(random.gauss(mean, 8))


def nearly_the_same_bots(random, mean):
    """They tie nine boards in ten."""
    return lambda: round(random.gauss(10 * mean, 12)) if random.random() < 0.1 else 0


def rare_routs(random, mean):
    """A little behind on most boards, and far ahead on a few."""
    return lambda: 24 if random.random() < (mean + 1) / 25 else -1


@pytest.mark.parametrize(
    ("boards", "margin"), [(unlike_bots, 2), (nearly_the_same_bots, 1), (rare_routs, 1.5)]
)
def test_both_error_rates_hold(boards, margin):
    random, test = Random(1), Sprt(margin, swing=30)
    for mean, wrong in ((0, SprtVerdict.BETTER), (margin, SprtVerdict.NOT_BETTER)):
        verdicts = [run(test, boards(random, mean))[0] for _ in range(RUNS)]
        assert verdicts.count(wrong) / RUNS <= MOST_ERRORS


@pytest.mark.parametrize("decisive", [0.5, 0.15])
def test_both_error_rates_hold_on_wins(decisive):
    """`decisive` is the share of boards in which one bot wins both matches."""
    random, test = Random(1), Sprt.on_wins(40)
    assert test.margin == pytest.approx(0.0573, abs=1e-4)
    for lead, wrong in ((0, SprtVerdict.BETTER), (test.margin, SprtVerdict.NOT_BETTER)):

        def share(lead=lead):
            luck = random.random()
            return 0.5 if luck > decisive else float(luck < decisive / 2 + lead)

        verdicts = [run(test, share)[0] for _ in range(RUNS)]
        assert verdicts.count(wrong) / RUNS <= MOST_ERRORS


def test_without_the_floor_early_ties_would_end_the_test():
    random, test = Random(1), Sprt(1, swing=0.01)
    verdicts = [run(test, nearly_the_same_bots(random, 1))[0] for _ in range(RUNS)]
    assert verdicts.count(SprtVerdict.NOT_BETTER) / RUNS > 0.5


def test_a_clear_difference_is_found_sooner_than_a_narrow_one():
    random, test = Random(2), Sprt(1, swing=30)
    clear, narrow = (
        statistics.mean(run(test, unlike_bots(random, mean))[1] for _ in range(50))
        for mean in (10, 1)
    )
    assert clear < narrow / 5


def test_the_ratio_is_that_of_two_normal_likelihoods():
    values, test = [3, -8, 12, 0, 5, 7], Sprt(2, swing=4)
    deviation = math.sqrt(statistics.pvariance(values) + 2 * 4**2 / len(values))
    none, some = (statistics.NormalDist(mean, deviation) for mean in (0, 2))
    expected = sum(math.log(some.pdf(value) / none.pdf(value)) for value in values)
    assert test.llr(sample_of(values)) == pytest.approx(expected)


@pytest.mark.parametrize("margin", [0, -1, math.nan, math.inf])
def test_a_margin_must_be_above_zero(margin):
    with pytest.raises(ValueError, match="above 0"):
        Sprt(margin, swing=30)


@pytest.mark.parametrize(("rate", "boards"), [(0.5, 20), (0.6, 100), (0.95, 100)])
@pytest.mark.parametrize("shared_luck", [0, 0.8])
def test_the_elo_interval_holds_the_truth(rate, boards, shared_luck):
    random, truth = Random(3), 400 * math.log10(rate / (1 - rate))

    def share():
        luck = random.random()
        other = 1 - luck if random.random() < shared_luck else random.random()
        return ((luck < rate) + (other < rate)) / 2

    estimates = [elo_of(sample_of(share() for _ in range(boards))) for _ in range(RUNS)]
    missed = [
        e for e in estimates if not e.low <= truth <= (math.inf if e.high is None else e.high)
    ]
    assert len(missed) / RUNS <= MOST_ERRORS
