"""Which version a grading takes, the deals that it gives, and what it withholds."""

import asyncio
import json
from collections import defaultdict
from datetime import timedelta

import pytest

from arena.errors import InvalidError, RefusedError
from arena.grades import RosterCell, RosterEntry
from arena.values import VersionState
from arena_core.match_log.lines import LogSelection
from arena_core.verify.log import verify_log
from arena_server.housekeeping import deleting
from arena_server.jobs import queries
from arena_server.results import grades, log_sections
from arena_server.store import outputs, ratings, teams, versions
from arena_server.store.database import open_store
from arena_server.store.models import utc_now
from arena_server.tournaments import grading, repairs, replays, reveals
from tests.arena_server.tournaments.gradings import BASELINES, pair, play, start, upload
from tests.arena_server.tournaments.scripted_arena import ORGANISER, team_of

only_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def use(scripted, version):
    scripted(versions.use, version, team_of(version))


def taken(scripted, as_of):
    return [str(each.version) for each in scripted(grading.submissions, as_of)]


def verified(scripted):
    (path := scripted.data / "log").write_bytes(log := scripted.log("marks"))
    header = json.loads(log.splitlines()[0])
    return verify_log(path, *(each["commitment"] for each in header["secrets"]))


def test_each_moment_keeps_the_bot_and_version_that_were_current(scripted):
    steps = [
        (lambda: upload(scripted, "a/x", "one"), "a/x@1"),
        (lambda: upload(scripted, "a/x", "two"), "a/x@2"),
        (lambda: use(scripted, "a/x@1"), "a/x@1"),
        (lambda: upload(scripted, "a/x", "bad", VersionState.FAILED), "a/x@1"),
        (lambda: upload(scripted, "a/y", "other"), "a/y@1"),
        (lambda: upload(scripted, "a/x", "two"), "a/x@2"),
        (lambda: use(scripted, "a/x@1"), "a/x@1"),
    ]
    expected = {utc_now(): "None"}
    for act, version in steps:
        act()
        expected[utc_now()] = version
    assert {at: taken(scripted, at)[0] for at in expected} == expected
    history = scripted(versions.history, "a/x", ORGANISER)
    assert [(each.version[-1], each.by) for each in history] == [(n, "a") for n in "12121"]


def test_it_waits_for_an_upload_that_came_in_time_and_takes_none_that_came_late(scripted):
    upload(scripted, "a/x", "one")
    upload(scripted, "b/x", "one")
    settle = upload(scripted, "b/y", "slow to build", verdict=None)
    scripted.add_bots("c/remote")
    deadline = utc_now()
    upload(scripted, "a/x", "late")
    upload(scripted, "d/x", "late")
    upload(scripted, "organiser/reference", "one")
    start(scripted, against=("reference",), as_of=deadline)
    upload(scripted, "organiser/reference", "two")
    assert not pair(scripted)
    settle()
    assert pair(scripted)
    assert scripted.field("marks") == ["organiser/reference@1", "a/x@1", "b/y@1"]
    play(scripted)
    assert [(g.team, g.status, g.version) for g in scripted(grades.listed, "marks")] == [
        ("a", "graded", "a/x@1"),
        ("b", "graded", "b/y@1"),
        ("c", "no-bot", None),
        ("d", "no-bot", None),
    ]


@only_sqlite
def test_every_team_gets_the_same_deals_through_retries_and_a_restore(scripted):
    for bot in ("a/x", "b/x", "c/x"):
        upload(scripted, bot, "one")
    start(scripted)
    pair(scripted)
    plans = play(scripted, jobs=1)
    lost = scripted(queries.claim, scripted.waiting("marks")[0])
    scripted(queries.fail, lost.job_id, lost.attempt, "the worker was lost")
    scripted(queries.claim, scripted.waiting("marks")[-1])
    scripted(repairs.deal_anew_after_restore)
    plans += play(scripted)

    seeds = defaultdict(set)
    for plan in plans:
        seeds[max(plan.entrants), plan.board].add(plan.seed)
    assert {plan.attempt for plan in plans} == {1, 2}
    assert [len(each) for each in seeds.values()] == [1] * 4
    assert len(set().union(*seeds.values())) == 4
    report = verified(scripted)
    assert (report.matches, report.unchecked) == (24, [])
    assert sorted(scripted.standings("marks")) == ["a/x@1", "b/x@1", "c/x@1"]
    assert scripted(ratings.pools) == [] and scripted(ratings.history, "a/x") == []


def test_results_logs_and_output_are_withheld_until_the_end_and_during_a_replay(scripted):
    def visible():
        def read(session):
            printed = outputs.keys(session, "a/x", "marks", None, ORGANISER)
            logged = log_sections.contents(session, "marks", LogSelection())[1]
            return len(printed), logged, grades.progress(session, "marks").matches_played

        with open_store(scripted.data, scripted.database) as store:
            return asyncio.run(store.read(read))

    upload(scripted, "a/x", "one")
    start(scripted)
    pair(scripted)
    for _ in range(2):
        play(scripted, jobs=1)
        assert scripted(grades.progress, "marks").matches_played == 4
        assert visible() == (0, 0, 0)
        assert not scripted(reveals.describe, "marks").ready
        with pytest.raises(RefusedError, match="has not finished"):
            scripted(grades.listed, "marks")
        play(scripted)
        assert visible() == (2, 8, 8)
        assert verified(scripted).unchecked == []
        scripted(replays.replay_round, "marks", "", scripted.limits)


@only_sqlite
def test_a_grade_has_the_wins_the_interval_and_the_faults(scripted):
    for bot in ("a/x", "z/x"):
        upload(scripted, bot, "one")
    start(scripted, boards=5)
    pair(scripted)
    for job_id in scripted.waiting("marks"):
        scripted.store(scripted(queries.claim, job_id), absent={"z/x@1"})
    play(scripted)
    best, absent = scripted(grades.listed, "marks")
    assert [(r.baseline, r.won, r.matches) for r in best.baselines] == [
        (b, 10, 10) for b in BASELINES
    ]
    # Ten boards, and half a board each way: a mean of 21/22, with a standard error of 0.0628.
    assert (best.overall.rate, best.overall.high, best.faults) == (1, 1, 0)
    assert best.overall.low == pytest.approx(0.5517, abs=1e-3)
    assert (absent.overall.low, absent.overall.won, absent.absent, absent.faults) == (0, 0, 20, 20)


@only_sqlite
@pytest.mark.parametrize("against", [BASELINES, BASELINES[:1]])
def test_with_no_hosted_bot_it_finishes_with_a_row_for_each_team(scripted, against):
    scripted(teams.add_missing, ["a", "b"], 64)
    upload(scripted, "b/x", "one")
    scripted(repairs.set_team_disabled, "b", True, "")
    start(scripted, against=against)
    pair(scripted)
    assert [each.status for each in scripted(grades.listed, "marks")] == ["no-bot", "withdrawn"]
    assert verified(scripted).matches == 0


@only_sqlite
def test_bad_requests_are_refused_with_the_cause(scripted):
    upload(scripted, "a/x", "one")
    for fields, cause in [
        ({"against": ()}, "from 1 to 10 baselines"),
        ({"against": ("a/x",)}, "can't be a baseline"),
        ({"against": ("house/random", "HOUSE/random")}, "named twice"),
        ({"as_of": utc_now() + timedelta(hours=1)}, "still to come"),
        ({"rounds": 2}, "Leave out rounds"),
    ]:
        with pytest.raises(InvalidError, match=cause):
            start(scripted, **fields)
    with pytest.raises(InvalidError, match="arena grade"):
        scripted.create("cup", format="grading")
    start(scripted)
    pair(scripted)
    for act in (
        lambda: scripted.withdraw("marks", "a/x"),
        lambda: scripted.enter("marks", "a/x"),
        lambda: scripted(reveals.reveal, "marks", True),
        lambda: scripted(repairs.disqualify, "marks", BASELINES[0], "", ORGANISER, scripted.limits),
    ):
        with pytest.raises(RefusedError, match=r"grading|baseline"):
            act()


@only_sqlite
def test_a_grading_whose_baseline_is_deleted_before_it_plays_has_no_grades(scripted):
    for bot in ("a/x", "organiser/reference"):
        upload(scripted, bot, "one")
    start(scripted, against=("reference", "house/random"))
    scripted(deleting.delete_bot, "reference", ORGANISER, False)
    pair(scripted)
    with pytest.raises(RefusedError, match="a baseline was deleted"):
        scripted(grades.listed, "marks")


@only_sqlite
def test_a_retired_team_loses_its_roster_columns(scripted):
    scripted(teams.import_roster, ["a"], [RosterEntry("a", (RosterCell("Mail", "a@x.org"),))], 64)
    upload(scripted, "a/x", "one")
    start(scripted)
    pair(scripted)
    play(scripted)
    assert "a@x.org" in str(scripted.dump())
    scripted(deleting.delete_team, "a", False)
    assert "a@x.org" not in str(scripted.dump())
