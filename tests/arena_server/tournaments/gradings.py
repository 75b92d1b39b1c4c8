"""Uploads and gradings on a scripted arena."""

import hashlib
from types import SimpleNamespace

from arena.settings import make_settings
from arena.values import VersionState
from arena_core.referee.record import MatchRecord
from arena_server.execution.claim import CapturedOutput, JobResult
from arena_server.jobs import queries
from arena_server.store import teams, versions
from arena_server.store.models import utc_now
from arena_server.tournaments import grading, rounds, timely_uploads
from fuzz.outcomes import played_out
from tests.arena_server.tournaments.scripted_arena import ORGANISER, team_of

BASELINES = ("house/random", "house/greedy")


def upload(scripted, bot, files, verdict=VersionState.PASSED):
    """Returns a function that ends the trial, if there is no `verdict` yet."""
    caller = ORGANISER if bot.startswith("organiser/") else team_of(bot)
    if caller is not ORGANISER:
        scripted(teams.add_missing, [caller.team], 64)
    sha256 = hashlib.sha256(files.encode()).hexdigest()
    packed = SimpleNamespace(sha256=sha256, size=1, manifest=SimpleNamespace(runtime="python"))
    version = scripted(timely_uploads.add, bot, packed, utc_now(), caller, scripted.limits)
    _, row = scripted(versions.find, str(version), caller)

    def settle(state=VersionState.PASSED):
        scripted(timely_uploads.record_trial, row.id, state, "", scripted.limits)

    return settle(verdict) if verdict else settle


def start(scripted, name="marks", against=BASELINES, **fields):
    settings = make_settings(against=against, **{"boards": 2, "target": 1} | fields)
    scripted(grading.start, name, settings, ORGANISER, scripted.limits)


def pair(scripted, name="marks"):
    """False while it waits for a trial."""
    if ready := scripted(rounds.confirm_versions, scripted.row(name).id):
        scripted.pair(name)
    return ready


def play(scripted, name="marks", jobs=None):
    """Plays real deals, and returns the plans of their matches."""
    plans = []
    for job_id in scripted.waiting(name)[:jobs]:
        claim = scripted(queries.claim, job_id)
        records = [MatchRecord(p, played_out(p.seed, p.rules)) for p in claim.job.matches]
        result = JobResult(records, [CapturedOutput(0, 0, "my cards")])
        assert scripted(queries.store, claim.job_id, claim.attempt, result)
        plans += claim.job.matches
    scripted(rounds.close_round, scripted.row(name).id, (), scripted.limits)
    return plans
