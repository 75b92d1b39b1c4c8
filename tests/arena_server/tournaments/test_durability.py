"""A server that is killed, stopped or out of room loses nothing."""

import itertools
import random
import resource
import sqlite3
import sys
import threading
import time
from contextlib import closing

import pytest

from arena.errors import UnavailableError
from tests.arena_server.tournaments.remotes import HOUSE, Gate
from tests.arena_server.tournaments.verifying import verified
from tests.support.server import wait_until


def assert_whole(server, cup, tmp_path, rounds, pairings, boards):
    """Every planned match once, no bot charged, and a log that verifies."""
    matches = server.matches(cup)
    places = [(m["round"], m["pairing"], m["board"], m["half"]) for m in matches]
    planned = itertools.product(range(1, rounds + 1), range(pairings), range(boards), (0, 1))
    assert places == list(planned)
    assert not any(match["forfeit"] for match in matches)
    assert not any(line.faults for line in server.organiser.standings(cup))
    assert verified(server, cup, tmp_path).unchecked == []


def discarded(server, cup):
    return next(server.organiser.log(cup))["discarded"]


def reconnect(server):
    """A new channel doesn't sit out the back-off that the old one has built up."""
    server.organiser = server.client(server.organiser_token)


@pytest.mark.timeout(300)
def test_twenty_kills_lose_and_double_nothing(start_server, connect, tmp_path):
    server, chance = start_server("--limit", "open_tables=4", "--no-web"), random.Random(3)
    # Each life of the server is allowed a share of the bot's turns, so that the tournament
    # outlasts the kills on a machine of any speed.
    # Two shares finish its two jobs of a round, of 72 turns each.
    turns, spent = threading.Semaphore(0), threading.Event()

    def rationed(view):
        if not turns.acquire(blocking=False):
            spent.set()
            turns.acquire()
        return view.legal[0]

    field = [connect(server, rationed).name, connect(server, capacity=4).name, *HOUSE]
    cup = server.begin(*field, rounds=15, boards=4, target=1, move_ms=60_000)
    for life in range(20):
        spent.clear()
        turns.release(chance.randint(75, 85))
        if life % 2:  # the other lives end while the server is picking the tournament up again
            spent.wait(30)
            turns.release(30)
        time.sleep(chance.uniform(0, 0.1))
        server.kill()
        server.start()
    reconnect(server)
    survivor = server.organiser.tournament(cup)
    assert (survivor.state, survivor.round > 1) == ("running", True)
    turns.release(10**6)

    assert_whole(server, cup, tmp_path, rounds=15, pairings=2, boards=4)
    assert discarded(server, cup)


def test_sigterm_stops_cleanly_and_the_next_server_carries_on(start_server, connect, tmp_path):
    server, gate = start_server("--limit", "away_s=0.05"), Gate()
    cup = server.begin(connect(server, gate).name, "house/greedy", target=1, move_ms=60_000)
    nightly = server.organiser.create_tournament("nightly", cron="30 2 * * *", boards=1, target=1)
    server.organiser.enter("nightly", connect(server).name, "house/greedy")
    gate.reached.wait(30)
    assert server.stop() == 0  # without waiting for the turn that the bot still holds

    with closing(sqlite3.connect(server.data / "arena.sqlite")) as database, database:
        database.execute(
            "UPDATE tournament SET starts_at = datetime(starts_at, '-5 days') WHERE event NOT NULL"
        )
    gate.opened.set()
    server.start()
    reconnect(server)

    assert_whole(server, cup, tmp_path, rounds=1, pairings=1, boards=1)
    assert [each["attempt"] for each in discarded(server, cup)] == [1]
    assert_whole(server, nightly.name, tmp_path, rounds=1, pairings=1, boards=1)
    runs = [each.state for each in server.organiser.tournaments() if each.event]
    assert runs == ["open", "finished"]  # five nights were missed


@pytest.mark.skipif(sys.platform != "linux", reason="prlimit is Linux's")
def test_a_full_disk_pauses_the_tournament_until_there_is_room(start_server, connect, tmp_path):
    server, gate = start_server(), Gate()
    bot, organiser = connect(server, gate).name, server.organiser
    cup = server.begin(bot, "house/greedy", rounds=2, boards=3, target=1, move_ms=60_000)
    gate.reached.wait(30)
    # Room for the server's own messages, but not for another page of the database.
    roomy = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (8192, roomy[1]))
    gate.opened.set()

    paused = next(seen for seen in organiser.watch(cup) if seen.state != "running")
    assert (paused.state, paused.matches_played) == ("paused", 0)
    assert "Make room on the server's disk" in paused.reason
    with pytest.raises(UnavailableError, match="Make room"):
        organiser.add_team("latecomers")
    wait_until(lambda: "Tournaments are paused" in server.log())

    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, roomy)
    assert_whole(server, cup, tmp_path, rounds=2, pairings=1, boards=3)
    assert discarded(server, cup) == []
