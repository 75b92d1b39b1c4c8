"""What callers' queries may cost the referee, and what a helper process may do to the store."""

import asyncio
import subprocess
import sys
from types import SimpleNamespace

import pytest
from sqlalchemy import event
from sqlalchemy.exc import DBAPIError

from arena_core.match_log.lines import LogSelection
from arena_server.base.compute import ComputePool
from arena_server.base.config import Config, SandboxKind
from arena_server.base.timed_cache import TimedCache
from arena_server.results import export
from arena_server.results.rating_cache import RatingCache
from arena_server.results.reader import FEW_ROWS, CallerReader
from arena_server.services import open_services
from arena_server.store import teams
from arena_server.store.database import StoreError, read_only, read_only_engine
from tests.arena_server.tournaments.scripted_arena import ScriptedArena


@pytest.fixture
def scripted(tmp_path, database):
    arena = ScriptedArena(tmp_path, database)
    yield arena
    arena.engine.dispose()
    read_only_engine(arena.engine.url).dispose()


def test_helper_process_cannot_write(scripted):
    url = scripted.engine.url
    with pytest.raises((StoreError, DBAPIError), match=r"read-?only"):
        read_only(url, teams.add, "rossi", 64)
    assert read_only(url, teams.ordinary) == []


def test_a_bots_log_takes_no_query_for_each_tournament(scripted, monkeypatch):
    statements, counts, cups = [], [], ("a", "b", "c")
    selection = LogSelection(bot="Rossi/Bot")
    event.listen(scripted.engine, "before_cursor_execute", lambda *_: statements.append(1))
    for cup in cups:  # side by side, so that their pairings' ids are interleaved
        scripted.begin(cup, "rossi/bot", "house/greedy", "house/random", "b/x", rounds=2)
    for cup in cups:
        scripted.play_out(cup)
        statements.clear()
        log = scripted.log(None, selection)
        counts.append(len(statements))
    assert len(set(counts)) == 1
    assert log.count(b"\n") == 3 * (1 + 4)
    assert log == b"".join(scripted.log(cup, selection) for cup in cups)
    for most in (1, 7):
        monkeypatch.setattr(export, "_PAGE_MATCHES", most)
        monkeypatch.setattr(export, "_BATCH_ROWS", 10 * most)
        assert scripted.log(None, selection) == log


def test_callers_of_a_cached_value_share_one_load():
    async def crowd():
        numbers = iter(range(50))
        cache = TimedCache(lambda: asyncio.sleep(0, next(numbers)), 60)
        assert await asyncio.gather(*(cache.get() for _ in range(50))) == [0] * 50

    asyncio.run(crowd())


def test_crowd_that_asks_for_changing_ratings_shares_its_fits():
    keys, fits = iter(range(1, 100)), []

    async def fit(pool):
        fits.append(pool)
        return await asyncio.sleep(0, (len(fits),))

    async def crowd():
        cache = RatingCache(SimpleNamespace(read=lambda *_: asyncio.sleep(0, next(keys))), fit)
        # The first fit began before the others asked, so it may lack their results.
        assert await asyncio.gather(*(cache.fitted("") for _ in range(50))) == [(1,)] + [(2,)] * 49
        assert await cache.fitted("") == (3,)

    asyncio.run(crowd())


def test_teams_large_query_waits_for_only_one_of_the_spectators():
    pool, store, served = ComputePool(), SimpleNamespace(url=None), []

    async def run(function, url, query):
        served.append(query)
        await asyncio.sleep(0)

    async def crowd():
        pool.run = run
        spectators, team = CallerReader(store, pool), CallerReader(store, pool)
        calls = [spectators.read_rows(FEW_ROWS + 1, "spectator") for _ in range(9)]
        await asyncio.gather(*calls, team.read_rows(FEW_ROWS + 1, "team"))

    asyncio.run(crowd())
    pool.close()
    assert served.index("team") == 1


def test_metrics_ask_the_sandbox_nothing(tmp_path):
    async def scrape():
        async with open_services(Config(data=tmp_path, sandbox=SandboxKind.NONE)) as services:
            services.host.sandbox = None
            assert b"arena_troubles 0.0" in await services.exposition()
            with pytest.raises(AttributeError):
                await services.status()

    asyncio.run(scrape())


def test_referees_process_imports_no_web_stack():
    heavy = {"starlette", "uvicorn", "jinja2", "numpy"}
    code = f"import sys, arena_server.server; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
