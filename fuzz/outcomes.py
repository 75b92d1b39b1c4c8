"""Real matches, played by the engine, for the seeds of the log and storage targets."""

from arena_core.referee.record import FAULTS_TO_FORFEIT, DealRecord, Outcome, forfeited
from arena_core.referee.seat import FaultKind
from scopone import Deal, Rules, winner

_NEITHER, _BOTH = (False, False), (True, True)


def played_out(seed: bytes, rules: Rules) -> Outcome:
    score, deals = (0, 0), list[DealRecord]()
    while (won := winner(score, rules)) is None:
        start = deal = Deal.shuffled(seed, len(deals), rules, score)
        while deal.turn is not None:
            deal = deal.after(deal.legal[-1])
        deals.append(_record(start, deal, deal.points, {}))
        score = (score[0] + deal.points[0], score[1] + deal.points[1])
    return Outcome(score, won, False, _NEITHER, _BOTH, tuple(deals))


def lost_on_faults(seed: bytes, rules: Rules) -> Outcome:
    """Seat 0 fails on every turn."""
    start = deal = Deal.shuffled(seed, 0, rules)
    faults = {4 * turn: FaultKind.TIMEOUT for turn in range(FAULTS_TO_FORFEIT)}
    while len(deal.plays) <= max(faults):
        deal = deal.after(deal.legal[0])
    score, won = forfeited((0, 0), {0}, rules)
    return Outcome(score, won, True, _NEITHER, _BOTH, (_record(start, deal, (0, 0), faults),))


def never_begun(rules: Rules) -> Outcome:
    """Side 1 is absent."""
    score, won = forfeited((0, 0), {1}, rules)
    return Outcome(score, won, True, (False, True), _NEITHER, ())


def _record(
    start: Deal, end: Deal, points: tuple[int, int], faults: dict[int, FaultKind]
) -> DealRecord:
    ms = tuple(index * 15 / 10 for index in range(len(end.plays)))
    return DealRecord(start.dealer, start.hands, start.table, points, end.plays, ms, faults)
