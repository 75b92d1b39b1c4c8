import json
from dataclasses import dataclass

import pytest

from arena_cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str


class Command:
    """Runs `arena` in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *words):
        status = main([str(word) for word in words])
        return Outcome(status, *self._capsys.readouterr())

    def __call__(self, *words):
        """What a command that must succeed prints."""
        outcome = self.run(*words)
        assert outcome.status == 0, outcome.err
        return outcome.out

    def json(self, *words):
        return json.loads(self(*words, "--json"))

    def error(self, *words):
        """The one line that a command that must fail prints."""
        outcome = self.run(*words)
        assert (outcome.status, outcome.out) == (1, ""), outcome
        (line,) = outcome.err.splitlines()
        assert line.startswith("error: ")
        return line


@pytest.fixture
def cli(server, capsys, monkeypatch, tmp_path):
    """The command line of the shared server's organiser, in an empty folder."""
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("ARENA_CONFIG", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    return Command(capsys)


@pytest.fixture(scope="session")
def finished(server):
    """The name of a finished tournament of four matches, under rules of its own."""
    name = server.begin("house/greedy", "house/random", boards=2, target=13)
    server.organiser.wait(name)
    return name
