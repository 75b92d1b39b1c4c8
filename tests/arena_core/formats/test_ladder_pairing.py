import statistics
from collections import Counter

from arena.values import EntrantStatus
from arena_core.formats.continuous import OpenTables
from arena_core.formats.ladder import LadderPlay
from arena_core.formats.ladder_ratings import ANCHOR, UNPLAYED
from arena_core.ratings.running import RunningScore
from benchmarks.ladder_accuracy import course


def score(elo=1500, error=20, matches=200, thinking_s=0):
    return RunningScore(elo, error**2, matches, thinking_s=thinking_s)


def choose(field, playing=(), used_s=None, tables=1, seed=0):
    available = {ANCHOR: score(error=1), **field}
    return LadderPlay().choose(OpenTables(available, playing, used_s or {}, tables, 10, seed))


def test_settled_versions_rest():
    assert choose({"a/x@1": score(), "b/x@1": score(error=90, matches=400)}, tables=8) == []


def test_a_new_version_plays_first_and_against_the_anchor():
    assert choose({"a/x@1": score(error=60, matches=30), "b/x@1": UNPLAYED}) == [("b/x@1", ANCHOR)]


def test_opponents_are_near_and_varied():
    field = {f"t{elo}/x@1": score(elo) for elo in range(1000, 2600, 25)}
    field["new/x@1"] = score(2000, error=60, matches=30)
    met = {field[choose(field, seed=seed)[0][1]].elo for seed in range(50)}
    assert len(met) > 6
    assert all(abs(elo - 2000) <= 150 for elo in met)


def test_a_team_that_has_used_the_tables_waits_however_new_its_version():
    field = {"busy/x@90": UNPLAYED, "calm/x@1": score(error=30, matches=150)}
    assert choose(field, used_s={"busy": 500, "calm": 40})[0][0] == "calm/x@1"


def test_a_slow_bot_holds_one_table_of_a_few_and_its_opponent_plays_on():
    slow, kept = "slow/x@1", "kept/x@1"
    field = {slow: score(error=60, thinking_s=9000), kept: score(error=60), "c/x@1": score()}
    seated = Counter(bot for pair in choose(field, [(kept, slow)], tables=4) for bot in pair)
    assert (seated[slow], seated[kept]) == (0, 1)


def test_remote_bots_that_are_all_playing_still_meet_each_other():
    field = {bot: score(2000, error=60) for bot in ("a/x", "b/x")}
    assert choose(field, [("b/x", ANCHOR)]) == [("a/x", "b/x")]


def test_a_lucky_start_does_not_top_the_standings():
    scores = {"lucky/x@1": score(1900, error=200, matches=10), "good/x@1": score(1650)}
    lines = LadderPlay().rank_scores(dict.fromkeys(scores, EntrantStatus.ACTIVE), scores)
    assert [(line.bot, line.provisional) for line in lines] == [
        ("good/x@1", False),
        ("lucky/x@1", True),
    ]


def test_a_version_settles_within_50_elo_after_a_few_hundred_matches():
    versions = [each for week in course(seed=0, teams=20, weeks=2) for each in week]
    assert statistics.median(each.matches for each in versions) <= 280
    assert statistics.fmean(abs(each.error) <= 50 for each in versions) >= 0.85
