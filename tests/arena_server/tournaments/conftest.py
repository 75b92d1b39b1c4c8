import pytest

from tests.arena_server.tournaments.remotes import Remote
from tests.arena_server.tournaments.scripted_arena import ScriptedArena
from tests.support.sqlite import put_empty_database


@pytest.fixture
def scripted(tmp_path, database):
    """On each kind of database."""
    if database is None:
        put_empty_database(tmp_path)
    scripted = ScriptedArena(tmp_path, database)
    yield scripted
    scripted.engine.dispose()


@pytest.fixture
def connect():
    """Connects a new team's bot to a server, until the test ends."""
    remotes = []

    def connect(*args, **kwargs):
        remotes.append(Remote(*args, **kwargs))
        return remotes[-1]

    yield connect
    for remote in remotes:
        remote.leave()
