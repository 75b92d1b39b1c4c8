"""Each of the season's checks passes an honest log, and finds an error planted in it."""

import copy
import json

import pytest

from tests.chaos import checks
from tests.chaos.bots import HOUSE
from tests.chaos.checks import PublishedLog


@pytest.fixture(scope="module")
def honest(server, tmp_path_factory):
    path, name = tmp_path_factory.mktemp("chaos") / "log", server.begin(*HOUSE, target=1)
    server.organiser.wait(name)
    server.organiser.download_log(path, name)
    return PublishedLog.read(path, restores=0)


@pytest.fixture
def log(honest):
    return copy.deepcopy(honest)


@pytest.fixture
def key(server):
    return server.organiser.signing_key()


def test_honest_log_has_no_problems_however_often_it_is_published(honest, log, key):
    assert checks.problems(log, [honest], key) == []


def test_log_that_was_edited_after_it_was_signed(log, key, tmp_path):
    edited = tmp_path / "log"
    name = json.dumps(log.header["name"])
    edited.write_text(log.path.read_text().replace(name, '"another"'))
    [problem] = checks.problems(log._replace(path=edited), [], key)
    assert "doesn't verify" in problem


def test_match_that_is_listed_twice(log, key):
    log.matches.append(log.matches[0])
    assert "is listed 2 times" in checks.problems(log, [], key)[0]


def test_match_that_is_counted_twice(log, key):
    log.header["standings"][0]["matches"] += 1
    [problem] = checks.problems(log, [], key)
    assert "has 3 matches counted, of 2" in problem


def test_matches_of_an_abandoned_pairing_are_listed_and_must_not_be_counted(log):
    log.header["pairings"][0]["state"] = "abandoned"
    assert "has 2 matches counted, of 0" in next(checks.miscounted(log, []))
    for row in log.header["standings"]:
        row["matches"] = 0
    assert not list(checks.miscounted(log, []))


def test_published_match_may_go_only_with_a_restore_or_a_replay(honest, log):
    log.matches.clear()
    log.header["standings"].clear()
    assert len(list(checks.miscounted(log, [honest]))) == 2
    assert not list(checks.miscounted(log._replace(restores=1), [honest]))
    log.header["acts"].append({"kind": "replay", "round": 1})
    assert not list(checks.miscounted(log, [honest]))


def test_match_that_is_played_again_on_a_published_seed(honest, log, key):
    log.matches[0]["deals"][0]["plays"][0]["ms"] += 1
    [problem] = checks.problems(log._replace(restores=1), [honest], key)
    assert "dealt from a published seed" in problem


def test_match_that_is_played_after_its_secret_was_published(honest, log, key):
    problems = checks.problems(log, [honest._replace(matches=[])], key)
    assert len(problems) == 2 and "dealt from a published secret" in problems[0]


def test_fault_of_a_well_behaved_bot(log, key):
    log.matches[0]["deals"][0]["plays"][0]["fault"] = "timeout"
    [problem] = checks.problems(log, [], key)
    assert "is charged with timeout" in problem


def test_forfeit_of_a_well_behaved_bot(log, key):
    match = log.matches[0]
    match["forfeit"] = True
    [problem] = checks.problems(log, [], key)
    assert f"{match['entrants'][1 - match['winner']]} is charged with forfeit" in problem
