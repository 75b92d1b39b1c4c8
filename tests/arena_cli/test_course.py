"""Runs the commands of docs/organiser/course.md with 12 teams, on matches of one deal."""

import csv
import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from tests.support.server import wait_until

PAGE = ROOT / "docs/organiser/course.md"
TEAMS = ["rosi", "viola", "idle", *(f"team{n}" for n in range(9))]

# Plays the first legal move. The course starts some 400 seats, and Python would take most of it.
BOT = r"""#!/bin/sh
echo '{"ready": {}}'
LC_ALL=C exec stdbuf -oL sed -nE \
  's/^\{"turn": ?\{("id": ?[0-9]+).*"legal": ?\[\{([^}]*)\}.*/{"reply": {\1, \2}}/p'
"""

# Added to the commands that begin so. Of two flags with one name, the later counts.
ADDED = {
    "tournament create": "--target 1 --boards 1",
    "tournament create qualifier": "--rounds 1",
    "tournament create play-off": "--matches 10 --min-matches 2",
    "tournament create final": "--extra-boards 0",
    "grade": "--target 1 --boards 1",
    "team delete": "--yes",
}


def commands():
    blocks = re.findall(r"^```sh\n(.*?)^```", PAGE.read_text("utf-8"), re.S | re.M)
    for line in "".join(blocks).replace("\\\n", "").splitlines():
        line = shlex.join(shlex.split(line, comments=True)).removeprefix("arena ")
        yield " ".join([line, *(more for start, more in ADDED.items() if line.startswith(start))])


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row["team"]: row for row in csv.DictReader(file)}


@pytest.mark.timeout(300)
def test_a_course_runs_from_the_roster_to_the_final(arena, start_server, monkeypatch):
    server = start_server("--sandbox", "process")
    organiser = server.organiser
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("ARENA_DATA", str(server.data))
    Path("roster.csv").write_text("team,email\n" + "".join(f"{t},{t}@example.org\n" for t in TEAMS))
    Path("introduction.md").write_text("Welcome.")
    Path("my_bot").write_text(BOT)
    own = {"my_bot.py": "my_bot", "KEY": organiser.signing_key()}

    def run(line):
        said = arena(*(own.get(word, word) for word in shlex.split(line)))
        # Every bot is entered automatically, so no advice may say otherwise.
        assert "arena tournament enter" not in said

    def upload(line, *teams):
        tokens = rows("roster-tokens.csv")
        with monkeypatch.context() as patch:
            for team in teams:
                patch.setenv("ARENA_TOKEN", tokens[team]["token"])
                run(line)

    def played(tournament):
        return any(line.matches for line in organiser.standings(tournament))

    def ranked(tournament):
        return {line.bot for line in organiser.standings(tournament)}

    for line in commands():
        if line.startswith("submit"):
            submit = line
            upload(submit, "viola")
            wait_until(lambda: played("ladder"), 90)
            organiser.pause("ladder")  # or it would play for as long as the test runs
            upload(submit, *(team for team in TEAMS if team not in ("viola", "idle")))
            continue
        if line.startswith("team delete"):
            organiser.resume("ladder")  # or a pairing that it has made would never end
            wait_until(lambda line=line: arena.run(*shlex.split(line)).status == 0, 90)
            organiser.pause("ladder")
            continue
        if line.startswith("grade"):
            own["2030-02-15 18:00"] = datetime.now(UTC).isoformat()
            Path("my_bot").write_text(BOT + "# after the assignment's deadline\n")
            upload(submit, "rosi")
        elif line == "tournament watch qualifier":
            organiser.start("qualifier")  # its day has come
        elif line.startswith("tournament create play-off"):
            Path("my_bot").write_text(BOT + "# after the qualifier's deadline\n")
            upload(submit.partition(" --for")[0], "rosi")
        elif line == "tournament reveal final":
            assert not played("final")
        elif line.startswith("verify"):
            own["COMMITMENT"] = organiser.tournament("play-off").commitment
        run(line)

    grades = rows("grades.csv")
    assert len(grades) == 11
    assert {row["faults"] for row in grades.values()} == {"0", ""}
    assert grades["idle"]["status"] == "no-bot"
    assert grades["rossi"]["version"] == "rossi/mine@1"
    assert grades["rossi"]["email"] == "rosi@example.org"
    assert Path("sources/rossi/my_bot").read_text() == BOT

    qualifier, play_off, final = map(ranked, ["qualifier", "play-off", "final"])
    assert len(qualifier) == 10
    assert "rossi/mine@2" in qualifier
    assert final <= play_off <= qualifier
    assert {each.state for each in organiser.tournaments()} == {"finished"}
    assert Path("course.zip").exists()
