"""Takes a project through `check`, `match`, `connect` and `submit`.

Each language has a table of projects, and one test that gives each row to `everywhere`.
"""

import shutil
import signal
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.forked import ForkedCommand
from tests.support.server import wait_until

PATIENT = ("--move-ms", 20_000)


@dataclass(frozen=True)
class Project:
    name: str
    files: dict[str, str | bytes]
    tools: tuple[str, ...] = ()
    """The programs that it needs."""
    finish: Callable[[Path], object] | None = None
    """Is given the folder, to make what can't be written out."""
    refusal: tuple[str, ...] = ()
    """What all four commands must say, if it can't play."""

    def write(self, folder):
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        if self.finish:
            self.finish(folder)
        return folder


def each_of(*projects):
    return pytest.mark.parametrize("project", projects, ids=lambda project: project.name)


@pytest.fixture
def everywhere(arena, process_server, monkeypatch, tmp_path):
    """Asserts that a project plays without a fault under each command, or is refused by each."""

    def run(project):
        if missing := [tool for tool in project.tools if not shutil.which(tool)]:
            pytest.skip(f"needs {', '.join(missing)}")
        folder = project.write(tmp_path / project.name).name
        team = process_server.add_team()
        monkeypatch.setenv("ARENA_SERVER", process_server.address)
        monkeypatch.setenv("ARENA_TOKEN", team.token)
        match = (
            "match",
            folder,
            "house/random",
            "--boards",
            1,
            "--target",
            1,
            "--jobs",
            1,
            *PATIENT,
        )
        connect = ("connect", folder, "--name", "remote", "--warm", "2")
        submit = ("submit", folder, "--name", "hosted")
        if project.refusal:
            for words in (("check", folder), match, connect, submit):
                outcome = arena.run(*words)
                assert outcome.status == 1, outcome
                assert all(part in outcome.out + outcome.err for part in project.refusal), outcome
            return
        checked = arena.run("check", folder, *PATIENT)
        assert checked.status == 0 and "warning" not in checked.err, checked
        assert not any(arena.json(*match)["bots"][0]["faults"].values())
        _plays_connected(process_server, connect, f"{team.name}/remote", tmp_path / "connect.log")
        assert "has passed" in arena(*submit)

    return run


def _plays_connected(server, words, bot, log):
    process = ForkedCommand(list(words), log)
    try:
        wait_until(lambda: "connected as" in log.read_text() or process.poll() is not None, 100)
        assert process.poll() is None, log.read_text()
        matches = server.matches(server.begin(bot, "house/random", target=1, move_ms=20_000))
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(30)
    plays = [play for match in matches for deal in match["deals"] for play in deal["plays"]]
    assert plays and not any(play["fault"] for play in plays), log.read_text()
