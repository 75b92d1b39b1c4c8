"""A knockout of five hosted bots under embargo, on a scripted arena."""

from arena.values import BotKind, VersionState
from arena_core.referee.record import MatchRecord
from arena_server.execution.claim import CapturedOutput, JobResult
from arena_server.jobs import queries
from arena_server.store import bots
from arena_server.store.models import ChoiceRow, VersionRow, utc_now
from arena_server.tournaments import reveals, rounds
from fuzz.outcomes import played_out
from tests.arena_server.tournaments.scripted_arena import ORGANISER, first_by_name_wins

BOTS = ("a/x", "b/x", "c/x", "d/x", "e/x")


def begin(scripted):
    def host(session, name):
        bot, now = bots.find(session, name, ORGANISER), utc_now()
        bot.kind, bot.version = BotKind.HOSTED, 1
        upload = {"runtime": "python", "sha256": "0" * 64, "size": 1, "state": VersionState.PASSED}
        row = VersionRow(bot_id=bot.id, number=1, received_at=now, chosen_at=now, **upload)
        session.add(row)
        session.flush()
        session.add(ChoiceRow(version_id=row.id, at=now))

    scripted.add_bots(*BOTS)
    for name in BOTS:
        scripted(host, name)
    scripted.begin("cup", *BOTS, format="knockout", embargo=True, third_place=True, target=1)


def play_round(scripted, absent=None):
    """With real deals, or else won by whoever is not `absent`, or first by name."""
    while waiting := scripted.waiting("cup"):
        claim = scripted(queries.claim, waiting[0])
        records = [
            MatchRecord(plan, played_out(plan.seed, plan.rules))
            if absent is None
            else first_by_name_wins(plan, absent)
            for plan in claim.job.matches
        ]
        printed = [CapturedOutput(0, seat, str(records[0].outcome.score)) for seat in range(4)]
        assert scripted(queries.store, claim.job_id, claim.attempt, JobResult(records, printed))
    scripted(rounds.close_round, scripted.row("cup").id, (), scripted.limits)


def play_out(scripted, absent=None):
    play_round(scripted, absent)
    while not reveals.awaits_reveal(scripted.row("cup")):
        scripted.pair("cup")
        play_round(scripted, absent)
