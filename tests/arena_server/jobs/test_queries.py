"""A job counts once, however often it is played."""

from random import Random

import pytest
from sqlalchemy import event

from arena.errors import RefusedError
from arena_core.base.limits import Limits
from arena_core.match_log.lines import LogSelection
from arena_core.ratings.results import BoardResults
from arena_server.execution.claim import CapturedOutput, JobResult
from arena_server.jobs import queries
from arena_server.results import log_sections, overview
from arena_server.store import outputs, quotas, ratings, results
from arena_server.tournaments import repairs, replays
from tests.arena_server.tournaments.scripted_arena import first_by_name_wins


@pytest.fixture
def job(scripted):
    """The first of a round's two jobs, each of a pairing of its own."""
    scripted.begin("cup", "a/x", "b/x", "c/x", "d/x", rounds=1)
    return scripted.waiting("cup")[0]


def played(scripted):
    return scripted.about("cup", overview.describe).matches_played


def states(scripted):
    return [pairing.state for pairing in scripted.about("cup", results.pairings, None)]


def test_only_the_latest_attempt_may_store_and_it_has_new_cards(scripted, job):
    stale, latest = scripted(queries.claim, job), scripted(queries.claim, job)
    assert not {m.seed for m in stale.job.matches} & {m.seed for m in latest.job.matches}
    assert not scripted.store(stale)
    assert scripted.store(latest)
    assert not scripted.store(stale)
    assert played(scripted) == 2


def test_storing_twice_counts_once(scripted, job):
    claim = scripted(queries.claim, job)
    assert [scripted.store(claim), scripted.store(claim)] == [True, True]
    assert played(scripted) == 2
    assert scripted(queries.claim, job) is None


@pytest.mark.parametrize("act", [replays.replay_round, repairs.cancel])
def test_an_attempt_from_before_a_replay_or_cancellation_is_not_stored(scripted, job, act):
    claim = scripted(queries.claim, job)
    scripted(act, "cup", "", scripted.limits)
    assert not scripted.store(claim)
    assert played(scripted) == 0


def test_a_paused_tournament_gives_out_no_job(scripted, job):
    scripted(repairs.pause, "cup", "")
    assert scripted(queries.claim, job) is None


def test_three_failures_hold_a_pairing_until_the_organiser_resumes(scripted, job):
    for _ in range(3):
        attempt = scripted(queries.claim, job).attempt
        scripted(queries.fail, job, attempt, "the worker was lost")
        scripted(queries.fail, job, attempt, "told twice")
    assert scripted(queries.claim, job) is None
    scripted.play_round("cup")
    assert states(scripted) == ["held", "finished"]
    assert scripted.row("cup").reason.endswith("arena tournament resume cup")

    scripted(repairs.resume, "cup", "")
    scripted.play_round("cup")
    assert scripted.row("cup").state == "finished"
    assert [kind for _, kind, _ in scripted.acts("cup")] == ["hold", "resume"]
    header = scripted.header("cup")
    assert [gone.cause for gone in header.discarded] == ["the worker was lost"] * 3


def test_interruptions_never_hold_a_pairing(scripted, job):
    assert [scripted(queries.claim, job).attempt for _ in range(5)] == [1, 2, 3, 4, 5]
    assert states(scripted) == ["running", "running"]


def test_a_stored_match_stays_secret_until_its_pairing_has_ended(scripted):
    scripted.begin("cup", "a/x", "b/x", boards=2)
    claim = scripted(queries.claim, scripted.waiting("cup")[0])
    scripted.store(claim)
    assert scripted(log_sections.contents, "cup", LogSelection())[1] == 0
    with pytest.raises(RefusedError, match="stays secret"):
        scripted(log_sections.one_match, claim.job.matches[0].id)


def test_ratings_rest_on_finished_pairings_and_forget_a_replayed_round(scripted, job):
    pool = scripted.row("cup").pool
    scripted.play_round("cup", absent=["d/x"])
    assert scripted(ratings.boards, pool) == [BoardResults("a/x", "c/x", 2, 0, 1)]
    edition = scripted(ratings.cache_key, pool)

    scripted(replays.replay_round, "cup", "", scripted.limits)
    assert scripted(ratings.boards, pool) == []
    scripted.play_round("cup", absent=["a/x"])
    assert scripted(ratings.boards, pool) == [BoardResults("b/x", "d/x", 2, 0, 1)]
    assert scripted(ratings.cache_key, pool) != edition


@pytest.mark.parametrize(("tables", "sizes"), [(512, [1] * 12), (6, [4] * 3), (1, [5, 5, 2])])
def test_a_pairing_is_split_only_as_far_as_there_are_tables(scripted, tables, sizes):
    scripted.limits = Limits(open_tables=tables)
    scripted.begin("cup", "a/x", "b/x", "c/x", "d/x", boards=12)
    claims = [scripted(queries.claim, job) for job in scripted.waiting("cup")]
    first = [claim.job.matches for claim in claims if claim.job.matches[0].pairing == 0]
    assert [len(matches) // 2 for matches in first] == sizes


def test_practice_output_gives_way_only_to_later_output_of_its_own_kind(scripted):
    def played(name, challenger):
        scripted.begin(name, "a/x", "b/x")
        if challenger:
            team = f"(SELECT id FROM team WHERE name = '{challenger}')"
            scripted.sql(f"UPDATE tournament SET challenger_id = {team} WHERE name = '{name}'")
        claim = scripted(queries.claim, scripted.waiting(name)[0])
        records = [first_by_name_wins(plan) for plan in claim.job.matches]
        printed = [CapturedOutput(0, 0, Random(1).randbytes(600_000).hex())]
        scripted(queries.store, claim.job_id, claim.attempt, JobResult(records, printed))
        return claim.job_id

    cup, own, _, _, latest = map(played, "cdefg", [None, "a", "b", None, "a"])
    limits = Limits(practice_output_mb=1)
    assert scripted(quotas.surplus_output, cup, limits) == []
    assert scripted(quotas.surplus_output, latest, limits) == [(own, 0, 0)]
    scripted(outputs.drop, [(own, 0, 0)])
    assert scripted.sql("SELECT count(*) FROM output") == [(4,)]


def test_storing_a_job_takes_the_same_statements_whoever_won(scripted):
    scripted.begin("cup", "a/x", "b/x", boards=5)
    first, *others, _ = (scripted(queries.claim, job) for job in scripted.waiting("cup"))
    scripted.store(first, absent=["a/x"])
    statements = set()
    event.listen(scripted.engine, "before_cursor_execute", lambda *call: statements.add(call[2]))
    counts = []
    for claim, absent in zip(others, [["a/x"], [], ["b/x"]], strict=True):
        scripted.store(claim, absent)
        counts.append(len(statements))
    assert len(set(counts)) == 1
