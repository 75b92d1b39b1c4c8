import asyncio

import pytest

from arena.values import ClockKind
from arena_server.execution.claim import WaitingJob
from arena_server.execution.table_pool import Priority, TablePool


def test_trials_go_ahead_of_tournament_jobs_but_one_team_cannot_keep_them_waiting():
    async def order_of_seating():
        tables, seated = TablePool(1), []

        async def sit(name):
            async with tables.take(Priority.TOURNAMENT if name == "job" else Priority.TRIAL, name):
                seated.append(name)
                await asyncio.sleep(0)

        await asyncio.gather(*map(sit, ["job", "job", "job", "a", "a", "a", "a", "b"]))
        return " ".join(seated)

    assert asyncio.run(order_of_seating()) == "job a b job a job a a"


def test_one_teams_trials_run_at_once_on_free_tables():
    async def busy_tables():
        tables = TablePool(2)
        async with asyncio.timeout(10):
            async with tables.take(Priority.TRIAL, 1), tables.take(Priority.TRIAL, 1):
                return tables.busy

    assert asyncio.run(busy_tables()) == 2


def test_single_tables_fill_a_pair_first_and_never_overtake_a_wide_request():
    async def seating():
        tables, seated = TablePool(4), []
        leave = {name: asyncio.Event() for name in ("a", "b", "wide", "wider", "c")}

        async def sit(name):
            width = 2 if name.startswith("wide") else 1
            async with tables.take(Priority.TOURNAMENT, width=width) as number:
                seated.append((name, number))
                await leave[name].wait()

        sitting = {name: asyncio.create_task(sit(name)) for name in leave}
        await asyncio.sleep(0)
        for name, task in sitting.items():
            leave[name].set()
            await task
        return seated

    assert asyncio.run(seating())[:4] == [("a", 0), ("b", 1), ("wide", 2), ("wider", 0)]


@pytest.mark.parametrize(
    ("priority", "team", "attempts", "interrupted"),
    [
        (Priority.TOURNAMENT, None, 9, True),
        (Priority.TRIAL, 3, 0, True),
        (Priority.TRIAL, 1, 0, False),  # or a team could undo a pairing that it is losing
        (Priority.TRIAL, 3, 2, False),
        (Priority.PRACTICE, None, 0, False),
    ],
)
def test_whom_a_ladder_gives_its_table_to(priority, team, attempts, interrupted):
    job = WaitingJob(1, 1, 1, (), Priority.LADDER, False, ClockKind.WALL, (1, 2), attempts)

    async def is_interrupted():
        tables = TablePool(1)

        async def sit(*asking, **options):
            async with tables.take(*asking, **options):
                await asyncio.Event().wait()

        ladder = asyncio.create_task(sit(Priority.LADDER, gives_way=job.gives_way))
        await asyncio.sleep(0)
        other = asyncio.create_task(sit(priority, team))
        await asyncio.sleep(0)
        other.cancel()
        return bool(ladder.cancelling())

    assert asyncio.run(is_interrupted()) == interrupted
