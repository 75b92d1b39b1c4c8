import asyncio

from arena_core.referee.clock import RefereeClock
from arena_core.referee.match import Match
from arena_core.referee.plan import PairingPlan, Timing
from arena_core.referee.seat import Answer
from scopone import Rules


def test_play_is_public_only_once_the_next_turns_clock_has_started():
    seen = []

    class Queueing:
        queued = False

        async def join_match(self, match_id, bot_seed):
            return None

        async def ask(self, view):
            for self.queued in (True, False):
                deals = match.public().deals
                seen.append((len(deals), sum(len(deal.plays) for deal in deals)))
            return Answer(0, 0, *view.legal[0])

        def tell(self, notice):
            pass

    place = {"tournament_id": 1, "tournament": "cup", "round": 1, "pairing": 0, "partner": None}
    plan = PairingPlan(**place, entrants=("a", "b"), duplicate=False, rules=Rules(), secret=b"s")
    match = Match(plan.match(0, 0, 1), [Queueing()] * 4, Timing(1000, 0), RefereeClock())
    assert match.public().deals == ()
    outcome = asyncio.run(match.play()).outcome

    assert seen[:6] == [(0, 0), (1, 0), (1, 0), (1, 1), (1, 1), (1, 2)]
    assert seen[70:76] == [(1, 34), (1, 35), (1, 35), (2, 36), (2, 36), (2, 37)]
    ended = match.public()
    assert [deal.plays for deal in ended.deals] == [deal.plays for deal in outcome.deals]
    assert (ended.over, ended.result.score) == (True, outcome.score)
