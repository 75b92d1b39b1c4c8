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
from arena_server.tournaments import repairs
from tests.arena_server.tournaments.books import first_by_name_wins


@pytest.fixture
def job(books):
    """The first of a round's two jobs, each of a pairing of its own."""
    books.begin("cup", "a/x", "b/x", "c/x", "d/x", rounds=1)
    return books.waiting("cup")[0]


def played(books):
    return books.about("cup", overview.describe).matches_played


def states(books):
    return [pairing.state for pairing in books.about("cup", results.pairings, None)]


def test_only_the_latest_attempt_may_store_and_it_has_new_cards(books, job):
    stale, latest = books(queries.claim, job), books(queries.claim, job)
    assert not {m.seed for m in stale.job.matches} & {m.seed for m in latest.job.matches}
    assert not books.store(stale)
    assert books.store(latest)
    assert not books.store(stale)
    assert played(books) == 2


def test_storing_twice_counts_once(books, job):
    claim = books(queries.claim, job)
    assert [books.store(claim), books.store(claim)] == [True, True]
    assert played(books) == 2
    assert books(queries.claim, job) is None


@pytest.mark.parametrize("act", [repairs.replay_round, repairs.cancel])
def test_an_attempt_from_before_a_replay_or_cancellation_is_not_stored(books, job, act):
    claim = books(queries.claim, job)
    books(act, "cup", "", books.limits)
    assert not books.store(claim)
    assert played(books) == 0


def test_a_paused_tournament_gives_out_no_job(books, job):
    books(repairs.pause, "cup", "")
    assert books(queries.claim, job) is None


def test_three_failures_hold_a_pairing_until_the_organiser_resumes(books, job):
    for _ in range(3):
        attempt = books(queries.claim, job).attempt
        books(queries.fail, job, attempt, "the worker was lost")
        books(queries.fail, job, attempt, "told twice")
    assert books(queries.claim, job) is None
    books.play_round("cup")
    assert states(books) == ["held", "finished"]
    assert books.row("cup").reason.endswith("arena tournament resume cup")

    books(repairs.resume, "cup", "")
    books.play_round("cup")
    assert books.row("cup").state == "finished"
    assert [kind for _, kind, _ in books.acts("cup")] == ["hold", "resume"]
    header = books.about("cup", log_sections.header, LogSelection())
    assert [gone.cause for gone in header.discarded] == ["the worker was lost"] * 3


def test_interruptions_never_hold_a_pairing(books, job):
    assert [books(queries.claim, job).attempt for _ in range(5)] == [1, 2, 3, 4, 5]
    assert states(books) == ["running", "running"]


def test_a_stored_match_stays_secret_until_its_pairing_has_ended(books):
    books.begin("cup", "a/x", "b/x", boards=2)
    claim = books(queries.claim, books.waiting("cup")[0])
    books.store(claim)
    assert books(log_sections.contents, "cup", LogSelection())[1] == 0
    with pytest.raises(RefusedError, match="stays secret"):
        books(log_sections.one_match, claim.job.matches[0].id)


def test_ratings_rest_on_finished_pairings_and_forget_a_replayed_round(books, job):
    pool = books.row("cup").pool
    books.play_round("cup", absent=["d/x"])
    assert books(ratings.boards, pool) == [BoardResults("a/x", "c/x", 2, 0, 1)]
    edition = books(ratings.edition, pool)

    books(repairs.replay_round, "cup", "", books.limits)
    assert books(ratings.boards, pool) == []
    books.play_round("cup", absent=["a/x"])
    assert books(ratings.boards, pool) == [BoardResults("b/x", "d/x", 2, 0, 1)]
    assert books(ratings.edition, pool) != edition


@pytest.mark.parametrize(("tables", "sizes"), [(512, [1] * 12), (6, [4] * 3), (1, [5, 5, 2])])
def test_a_pairing_is_split_only_as_far_as_there_are_tables(books, tables, sizes):
    books.limits = Limits(open_tables=tables)
    books.begin("cup", "a/x", "b/x", "c/x", "d/x", boards=12)
    claims = [books(queries.claim, job) for job in books.waiting("cup")]
    first = [claim.job.matches for claim in claims if claim.job.matches[0].pairing == 0]
    assert [len(matches) // 2 for matches in first] == sizes


def test_practice_output_gives_way_only_to_later_output_of_its_own_kind(books):
    def played(name, challenger):
        books.begin(name, "a/x", "b/x")
        if challenger:
            team = f"(SELECT id FROM team WHERE name = '{challenger}')"
            books.sql(f"UPDATE tournament SET challenger_id = {team} WHERE name = '{name}'")
        claim = books(queries.claim, books.waiting(name)[0])
        records = [first_by_name_wins(plan) for plan in claim.job.matches]
        printed = [CapturedOutput(0, 0, Random(1).randbytes(600_000).hex())]
        books(queries.store, claim.job_id, claim.attempt, JobResult(records, printed))
        return claim.job_id

    cup, own, _, _, latest = map(played, "cdefg", [None, "a", "b", None, "a"])
    limits = Limits(practice_output_mb=1)
    assert books(quotas.surplus_output, cup, limits) == []
    assert books(quotas.surplus_output, latest, limits) == [(own, 0, 0)]
    books(outputs.drop, [(own, 0, 0)])
    assert books.sql("SELECT count(*) FROM output") == [(4,)]


def test_storing_a_job_takes_the_same_statements_whoever_won(books):
    books.begin("cup", "a/x", "b/x", boards=5)
    first, *others, _ = (books(queries.claim, job) for job in books.waiting("cup"))
    books.store(first, absent=["a/x"])
    statements = set()
    event.listen(books.engine, "before_cursor_execute", lambda *call: statements.add(call[2]))
    counts = []
    for claim, absent in zip(others, [["a/x"], [], ["b/x"]], strict=True):
        books.store(claim, absent)
        counts.append(len(statements))
    assert len(set(counts)) == 1
