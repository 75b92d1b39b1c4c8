"""Challenges keep to a quota, and give way to tournaments."""

import asyncio
from dataclasses import replace

import pytest

from arena.errors import InvalidError, LimitError, NotAllowedError, RefusedError
from arena.values import Settings, VersionState
from arena_server.execution.table_pool import Priority, TablePool
from arena_server.store import tournaments
from arena_server.store.models import utc_now
from arena_server.tournaments import practice
from tests.arena_server.tournaments.scripted_arena import team_of
from tests.arena_server.uploads.test_deadlines import upload


def challenge(scripted, own="a/x", opponent="house/greedy", boards=1):
    scripted.add_bots("a/x", "offline/x")
    asked = (own, opponent), Settings(boards=boards), team_of("a/x")
    scripted(practice.challenge, *asked, {"a/x": 1}, scripted.limits)


def test_a_team_has_only_so_many_challenges_at_once(scripted):
    challenge(scripted)
    challenge(scripted)
    with pytest.raises(LimitError, match="practice_at_once"):
        challenge(scripted)
    scripted.pair("practice-1")
    scripted.play_out("practice-1")
    challenge(scripted)
    assert scripted.row("practice-3").state == "running"


def test_a_team_has_only_so_many_practice_matches_a_day(scripted):
    scripted.limits = replace(scripted.limits, practice_matches=10)
    challenge(scripted, boards=3)
    with pytest.raises(LimitError, match=r"asked for 6 .* practice_matches"):
        challenge(scripted, boards=3)
    challenge(scripted, boards=2)


def test_a_challenge_takes_an_own_bot_and_another_that_is_there(scripted):
    with pytest.raises(NotAllowedError):
        challenge(scripted, own="house/random")
    with pytest.raises(InvalidError, match="itself"):
        challenge(scripted, opponent="a/x")
    with pytest.raises(RefusedError, match="not connected"):
        challenge(scripted, opponent="offline/x")


def test_only_ones_own_versions_that_have_passed_can_be_named(scripted):
    scripted.add_bots("a/x", "b/x")
    for bot, files in (("a/x", "first"), ("a/x", "second"), ("b/x", "theirs")):
        upload(scripted, bot, files, utc_now())
    upload(scripted, "a/x", "broken", utc_now(), VersionState.FAILED)
    for opponent, error in {
        "x@2": InvalidError,
        "x@3": RefusedError,
        "b/x@1": NotAllowedError,
    }.items():
        with pytest.raises(error):
            challenge(scripted, "x", opponent)

    challenge(scripted, "x", "x@1")
    assert sorted(scripted.field("practice-1")) == ["a/x@1", "a/x@2"]
    for name in ("a/x@1", "a/x@2"):
        assert (
            scripted.about("practice-1", tournaments.find_entrant, name, team_of(name)).name == name
        )


def test_a_waiting_tournament_job_is_seated_before_earlier_practice():
    async def scene():
        tables, seated = TablePool(1), []

        async def sit(priority):
            async with tables.take(priority):
                seated.append(priority)

        async with asyncio.TaskGroup() as group, tables.take(Priority.TOURNAMENT):
            group.create_task(sit(Priority.PRACTICE))
            group.create_task(sit(Priority.TOURNAMENT))
            await asyncio.sleep(0)
        return seated

    assert asyncio.run(scene()) == [Priority.TOURNAMENT, Priority.PRACTICE]


@pytest.mark.parametrize("has_sat_down", [True, False])
def test_practice_gives_up_its_table_to_a_tournament(has_sat_down):
    async def scene():
        tables = TablePool(1)

        async def practise():
            async with tables.take(Priority.PRACTICE):
                await asyncio.Event().wait()

        async with tables.take(Priority.TOURNAMENT):
            practising = asyncio.create_task(practise())
            await asyncio.sleep(0)
        if has_sat_down:
            await asyncio.sleep(0)
        async with asyncio.timeout(10), tables.take(Priority.TOURNAMENT):
            return practising.cancelled()

    assert asyncio.run(scene())
