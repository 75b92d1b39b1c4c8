"""A server on PostgreSQL, and all that can come between the two."""

import asyncio
import socket
import subprocess
from contextlib import closing

import pytest
from sqlalchemy import text

from arena.errors import RefusedError
from arena_server.store import teams
from arena_server.store.database import StoreError, open_store
from tests.arena_server.tournaments.conftest import connect
from tests.arena_server.tournaments.remotes import HOUSE, Gate
from tests.arena_server.tournaments.test_durability import assert_whole, discarded
from tests.support.postgres import PASSWORD, LossyLink
from tests.support.server import ARENA, wait_until

__all__ = ["connect"]

pytestmark = pytest.mark.postgres

HOLDERS = """
    FROM pg_locks JOIN pg_database ON database = pg_database.oid
    WHERE locktype = 'advisory' AND datname = current_database()
"""


def refusal(data, url):
    """The one line with which a server declines to start."""
    flags = ["--data", data, "--database", url, "--port", "0", "--no-web", "--sandbox", "none"]
    ended = subprocess.run([*ARENA, "serve", *flags], capture_output=True, text=True, timeout=60)
    [line] = (ended.stdout + ended.stderr).splitlines()
    assert ended.returncode == 1
    assert PASSWORD not in line
    return line


def test_a_crash_of_the_database_loses_nothing_and_charges_nobody(
    postgres, start_server, connect, tmp_path
):
    server, gate = start_server("--database", postgres.database()), Gate()
    field = [connect(server, gate).name, connect(server).name, *HOUSE]
    cup = server.begin(*field, rounds=3, boards=6, target=1, move_ms=60_000)
    assert gate.reached.wait(30)
    wait_until(lambda: server.organiser.tournament(cup).matches_played)
    postgres.crash()
    try:
        gate.opened.set()
        wait_until(lambda: "Tournaments are paused" in server.log())
    finally:
        postgres.start()

    assert_whole(server, cup, tmp_path, rounds=3, pairings=2, boards=6)
    assert PASSWORD not in server.log()


def test_commits_whose_answers_are_lost_count_once(postgres, start_server, connect, tmp_path):
    with closing(LossyLink(postgres)) as link:
        server, gate = start_server("--database", link.url(postgres.database())), Gate()
        field = [connect(server, gate).name, connect(server).name, *HOUSE]
        cup = server.begin(*field, rounds=2, boards=1, target=1, move_ms=60_000)
        assert gate.reached.wait(30)
        link.losing = True
        gate.opened.set()

        assert_whole(server, cup, tmp_path, rounds=2, pairings=2, boards=1)
        assert link.lost >= 4
        assert all("interrupted" in each["cause"] for each in discarded(server, cup))
        server.stop()


def test_an_idle_server_keeps_its_database_across_a_restart(postgres, start_server, tmp_path):
    url = postgres.database()
    server = start_server("--database", url.replace("postgresql:", "postgres:"))
    assert "another server is using the database" in refusal(tmp_path / "second", url)
    postgres.crash()
    postgres.start()
    with pytest.raises(RefusedError, match="another server"), open_store(tmp_path, url):
        pass
    assert server.add_team().token

    server.kill()
    assert len(start_server("--database", url).organiser.teams()) == 1


def test_a_server_that_was_replaced_while_cut_off_never_writes_again(postgres, tmp_path):
    url, role = postgres.database(), f"cut_off_{postgres.port}"
    postgres.sql(url, f"CREATE ROLE {role} SUPERUSER LOGIN PASSWORD '{PASSWORD}'")
    with open_store(tmp_path, url.replace("//arena:", f"//{role}:")) as first:
        postgres.sql(url, f"ALTER ROLE {role} NOLOGIN")
        postgres.sql(url, f"SELECT pg_terminate_backend(pid) {HOLDERS}")
        with open_store(tmp_path, url) as second:
            postgres.sql(url, f"ALTER ROLE {role} LOGIN")
            with pytest.raises(StoreError, match="taken over"):
                asyncio.run(first.write(teams.add, "stale", 64))
            asyncio.run(second.write(teams.add, "fresh", 64))
        with pytest.raises(StoreError, match="taken over"):
            asyncio.run(first.write(teams.add, "stale", 64))
    assert postgres.sql(url, "SELECT name FROM team") == [("fresh",)]


def test_a_database_that_cannot_be_used_is_explained_in_one_line(postgres, tmp_path):
    url = postgres.database()
    wrong = url.replace(PASSWORD, f"{PASSWORD}x")
    assert "password authentication failed" in refusal(tmp_path, wrong)
    assert '"absent" does not exist' in refusal(tmp_path, postgres.url("absent"))
    assert "LATIN1" in refusal(tmp_path, postgres.database("ENCODING LATIN1 TEMPLATE template0"))
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        closed = url.replace(f":{postgres.port}/", f":{silent.getsockname()[1]}/")
        assert "Connection refused" in refusal(tmp_path, closed)


@pytest.mark.parametrize(
    ("code", "fix"), [("disk_full", "Make room"), ("out_of_memory", "Check the server's database")]
)
def test_a_full_disk_is_told_by_its_code_in_any_language(postgres, tmp_path, code, fix):
    failure = text(f"DO $$ BEGIN RAISE 'spazio esaurito' USING ERRCODE = '{code}'; END $$")
    with open_store(tmp_path, postgres.database()) as store, pytest.raises(StoreError, match=fix):
        asyncio.run(store.write(lambda session: session.connection().execute(failure)))
