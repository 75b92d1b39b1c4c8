"""Remote bots while PostgreSQL is away."""

import os
import signal
from contextlib import contextmanager

import grpc
import pytest

from arena_server.store import database as store_database
from tests.support.postgres import postgres
from tests.support.raw import RawBot, faults_of
from tests.support.server import wait_until

__all__ = ["postgres"]
pytestmark = pytest.mark.postgres


@contextmanager
def crashed(postgres):
    postgres.crash()
    try:
        yield
    finally:
        postgres.start()


@contextmanager
def frozen(postgres):
    sessions = "SELECT pid FROM pg_stat_activity WHERE datname LIKE 'arena%'"
    pids = [pid for (pid,) in postgres.sql(postgres.url("postgres"), sessions)]
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


@pytest.mark.parametrize("outage", [crashed, frozen])
def test_a_bot_that_reconnects_during_an_outage_plays_on(postgres, start_server, outage):
    server = start_server("--database", postgres.database())
    bot = RawBot(server)
    cup = server.begin(bot.name, "house/random", target=1, move_ms=60_000)
    bot.next_turn()
    with outage(postgres):
        bot.hang_up()
        back = RawBot(server, bot.team, name="BOT")
        assert [welcome.bot for welcome in back.all("welcome")] == [bot.name]
        back.answer(back.next_turn())
    back.play_on()
    matches = server.matches(cup)
    assert [match["forfeit"] for match in matches] == [False, False]
    assert faults_of(matches, bot.name) == []


def _notice_silence_sooner():
    store_database._SILENT_S = 2


def test_a_frozen_database_is_reported(postgres, start_server):
    server = start_server("--database", postgres.database(), before=_notice_silence_sooner)
    with frozen(postgres):
        wait_until(lambda: "the database has not answered for 2 s" in server.log())
    wait_until(lambda: "The database works again" in server.log())
    assert server.organiser.status().troubles == ()


def test_an_outage_admits_neither_a_new_bot_nor_another_team(postgres, start_server):
    server = start_server("--database", postgres.database())
    bot, rival = RawBot(server), server.add_team()
    with crashed(postgres):
        assert RawBot(server, bot.team, name="new").status[0] is grpc.StatusCode.UNAVAILABLE
        assert RawBot(server, rival, name=bot.name).status[0] is grpc.StatusCode.PERMISSION_DENIED
    assert not bot.ended.is_set()
