import pytest

from tests.arena_server.tournaments.books import Books
from tests.arena_server.tournaments.remotes import Remote


@pytest.fixture
def books(tmp_path, database):
    """On each kind of database."""
    books = Books(tmp_path, database)
    yield books
    books.engine.dispose()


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
