"""house/search and house/master on a server."""

import asyncio
import os
from functools import partial

import pytest

from arena.errors import NotFoundError
from arena_core.referee.seat import HostError
from arena_core.seats.search import SearchPool
from arena_core.verify.log import verify_log
from tests.support.forked import hide_module


@pytest.mark.parametrize(
    "bot", ["house/search", pytest.param("house/master", marks=pytest.mark.compiles)]
)
def test_it_plays_as_entrant_and_partner_on_a_tight_clock_with_no_fault(server, tmp_path, bot):
    settings = {"partner": bot, "target": 1, "move_ms": 10, "bank_ms": 0}
    cup = server.begin(bot, "house/greedy", rules="traditional", **settings)

    matches = server.matches(cup)
    assert [match["seats"].count(bot) for match in matches] == [3, 3]
    plays = [play for match in matches for deal in match["deals"] for play in deal["plays"]]
    assert {play["fault"] for play in plays} == {""}
    server.organiser.download_log(tmp_path / "log.jsonl", cup)
    report = verify_log(tmp_path / "log.jsonl", server.organiser.tournament(cup).commitment)
    assert (report.matches, report.unchecked) == (2, [])


def test_a_lost_process_is_a_host_failure_and_is_replaced():
    async def lose_one(searchers):
        with pytest.raises(HostError, match="was lost"):
            await searchers.run(os._exit, 1)
        assert await searchers.run(os.getpid) != os.getpid()
        searchers.close()

    asyncio.run(lose_one(SearchPool()))


def test_a_server_without_numba_says_how_to_get_it(start_server):
    server = start_server(before=partial(hide_module, "numba"))

    assert [bot.bot for bot in server.organiser.bots()] == ["house/greedy", "house/random"]
    with pytest.raises(NotFoundError, match=r"pip install 'scopone-arena\[fast\]'"):
        server.begin("House/Search", "house/greedy")
    with pytest.raises(NotFoundError, match="needs Numba"):
        server.begin("house/random", "house/greedy", partner="search")
    with pytest.raises(NotFoundError, match="house/master needs Numba"):
        server.begin("house/master", "house/greedy")
