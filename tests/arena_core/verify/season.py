"""A tournament of any format on a scripted arena, with real deals, and what can happen to it."""

import json
import random

from arena_core.formats.registry import is_continuous
from arena_core.referee.record import MatchRecord
from arena_server.execution.claim import JobResult
from arena_server.housekeeping import deleting, renaming
from arena_server.jobs import queries
from arena_server.store import scores
from arena_server.tournaments import edits, open_rounds, repairs, replays, rounds
from fuzz.outcomes import lost_on_faults, played_out
from tests.arena_server.tournaments.scripted_arena import ORGANISER, first_by_name_wins
from tests.support.server import unique

BOTS = ("a/x", "house/greedy", "house/random", "b/x", "c/x")
NEEDED_SETTINGS = {"adaptive": {"matches": 16, "min_matches": 2, "confidence": 0.8}}
"""By format, the settings that it can't be created without."""


class Season:
    """Each `do_…` method is an event, which the arena may refuse. Add one for each new act."""

    def __init__(self, arena, format, seed, field, **settings):
        self.arena, self.random, self.claims = arena, random.Random(seed), []
        self.name = f"{format}-{seed}"
        arena.add_bots(*(bot for bot in BOTS if not bot.startswith("house/")))
        settings = {"format": format, "target": 1, **NEEDED_SETTINGS.get(format, {}), **settings}
        arena.create(self.name, *BOTS[:field], **settings)

    @property
    def row(self):
        return self.arena.row(self.name)

    def log(self, selection=None):
        return [json.loads(line) for line in self.arena.log(self.name, selection).splitlines()]

    def step(self):
        """What the server would do next, unasked."""
        row = self.row
        if row.state == "open":
            self.arena.start(self.name)
        elif row.state == "running" and is_continuous(row.settings):
            self._step_ladder(row)
        elif row.state == "running" and row.round_closed:
            self.arena.pair(self.name)
        elif row.state == "running":
            for _ in self.arena.waiting(self.name):
                self.do_claim()
                self.do_store()
            self.arena(rounds.close_round, row.id, (), self.arena.limits)

    def _step_ladder(self, row):
        """It ends once it has rested, or played a few matches."""
        arena, online = self.arena, dict.fromkeys(BOTS, 1)
        arena(open_rounds.update_field, row.id, online, arena.limits)
        for _ in arena.waiting(self.name):
            self.do_claim()
            self.do_store()
        arena(open_rounds.advance, row.id, [])
        pairs = arena(open_rounds.choose, row.id, online, 1, self.random.getrandbits(64))
        if pairs and arena.about(self.name, scores.matches) < 6:
            arena(open_rounds.advance, row.id, pairs)
        else:
            arena(open_rounds.end, row.id, arena.limits)

    def do_claim(self):
        for job_id in self.arena.waiting(self.name)[:1]:
            self.claims += filter(None, [self.arena(queries.claim, job_id)])

    def do_store(self):
        if self.claims:
            claim = self.claims.pop()
            records = [self._played(plan, claim.disqualified) for plan in claim.job.matches]
            self.arena(queries.store, claim.job_id, claim.attempt, JobResult(records))

    def do_fail(self):
        if self.claims:
            claim = self.claims.pop()
            self.arena(queries.fail, claim.job_id, claim.attempt, "the worker was lost")

    def do_enter(self):
        self.arena.enter(self.name, self.random.choice(BOTS))

    def do_withdraw(self):
        self.arena.withdraw(self.name, self.random.choice(BOTS))

    def do_disqualify(self, bot=None):
        bot = bot or self.random.choice(BOTS)
        self.arena(repairs.disqualify, self.name, bot, "", ORGANISER, self.arena.limits)

    def do_disable_a_team(self):
        team = self.random.choice("abc")
        for disabled in (True, False):
            self.arena(repairs.set_team_disabled, team, disabled, "")

    def do_pause(self):
        self.arena(repairs.pause, self.name, "")

    def do_resume(self):
        self.arena(repairs.resume, self.name, "")

    def do_replay_round(self):
        self.arena(replays.replay_round, self.name, "", self.arena.limits)

    def do_replay_pairing(self):
        self.arena(
            replays.replay_pairing, self.name, self.random.randrange(2), "", self.arena.limits
        )

    def do_edit(self):
        change = self.random.choice(
            [{"boards": 2}, {"take_all": False}, {"timezone": "Asia/Tokyo"}]
        )
        self.arena(edits.edit, self.name, change, (), "", self.arena.limits)

    def do_rename_a_team(self, team=None):
        """Another team then takes the name."""
        team = team or self.random.choice("abc")
        self.arena(renaming.rename_team, team, unique("was"), "", self.arena.limits)
        self.arena.add_bots(f"{team}/x")

    def do_delete_a_team(self):
        if self.arena(
            deleting.delete_team, team := self.random.choice("abc"), False
        ).removal.retired:
            self.do_rename_a_team(team)
        self.arena.add_bots(f"{team}/x")

    def do_restore(self):
        self.arena(repairs.deal_anew_after_restore)

    def cancel(self):
        self.arena(repairs.cancel, self.name, "", self.arena.limits)

    def _played(self, plan, disqualified):
        if absent := {"c/x", *disqualified} & {*plan.entrants}:
            return first_by_name_wins(plan, absent)
        play = lost_on_faults if plan.seats[0] == "b/x" else played_out
        return MatchRecord(plan, play(plan.seed, plan.rules))
