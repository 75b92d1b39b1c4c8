import pytest

from tests.arena_cli.commands.conftest import Command
from tests.support.forked import fork_referees


@pytest.fixture
def arena(capsys, monkeypatch, tmp_path):
    """The command line in an empty folder, with no server."""
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    fork_referees(monkeypatch)
    return Command(capsys)
