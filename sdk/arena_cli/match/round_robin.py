"""Three bots or more: who meets whom, and the ratings that their boards add up to."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from arena.match_reports import LocalRating, RoundRobinReport
from arena_cli.match.series import SeriesResult
from arena_core.ratings.results import BoardResults
from arena_core.ratings.shared_deals import fit_shared


def pairs_among(bots: int, gauntlet: bool) -> list[tuple[int, int]]:
    """The first bot's come first, so that all who have played can be compared at any time."""
    return [pair for pair in combinations(range(bots), 2) if pair[0] == 0 or not gauntlet]


def round_robin_report(
    played: Sequence[SeriesResult], *, gauntlet: bool, interrupted: bool
) -> RoundRobinReport:
    pairings = tuple(each.report for each in played)
    by_deal = defaultdict[int, list[BoardResults]](list)
    for each in played:
        first, second = (bot.bot for bot in each.report.bots)
        for board, (wins, losses) in enumerate(each.wins):
            if wins or losses:  # A match that both sides forfeit has no winner.
                by_deal[board].append(BoardResults(first, second, wins, losses, 1))

    ratings = []
    anchor = pairings[0].bots[0].bot if gauntlet else None
    for rating in fit_shared(list(by_deal.values()), anchor):
        own = [bot for pairing in pairings for bot in pairing.bots if bot.bot == rating.bot]
        ratings.append(
            LocalRating(
                bot=rating.bot,
                elo=rating.elo,
                low=rating.low,
                high=rating.high,
                matches=rating.matches,
                wins=sum(bot.wins for bot in own),
                faults=sum(sum(bot.faults.values()) for bot in own),
            )
        )
    return RoundRobinReport(
        seed=pairings[0].seed,
        gauntlet=gauntlet,
        matches=sum(pairing.matches for pairing in pairings),
        seconds=round(sum(pairing.seconds for pairing in pairings), 2),
        interrupted=interrupted,
        ratings=tuple(ratings),
        pairings=pairings,
    )
