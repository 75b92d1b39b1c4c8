import pytest

from tests.arena_server.tournaments.conftest import scripted
from tests.arena_server.tournaments.remotes import HOUSE, Remote

__all__ = ["scripted"]


@pytest.fixture(scope="package")
def played(server):
    """A finished Swiss of three, with a bye in each round: its name, and its remote bot's.

    The bot's first moves fail, so the log holds faults and a forfeit too.
    """
    failures = iter(range(9))  # two matches at once, so one of its four seats fails three times

    def shaky(view):
        return None if next(failures, None) is not None else view.legal[-1]

    remote = Remote(server, shaky)
    cup = server.begin(remote.name, *HOUSE, rounds=3, boards=2, target=5)
    server.organiser.wait(cup)
    remote.leave()
    return cup, remote.name
