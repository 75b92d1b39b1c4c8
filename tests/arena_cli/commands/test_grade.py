"""A course from its roster to its grades, on a server that runs uploads."""

import csv
import stat
from pathlib import Path

import pytest

from arena import NotAllowedError
from arena_cli.commands.file_names import file_name
from arena_core.verify.log import verify_log
from tests.arena_server.web.signing_in import signed_in
from tests.support.server import wait_until
from tests.support.uploads import FIRST, only_in_tournaments

ROSTER = """Name,Email,Project team,Status
Ada,ada@example.org,rossi,=1+1
Ugo,ugo@example.org,rossi,=1+1
Eva,eva@example.org,..,
Lia,lia@example.org,idle,
"""


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row["team"]: row for row in csv.DictReader(file)}


def test_a_course_is_graded_across_a_restart(cli, start_server, monkeypatch, tmp_path):
    server = start_server("--sandbox", "process", "--tables", 1, web=True)
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    Path("class.csv").write_text(ROSTER)
    cli("team", "import", "class.csv")
    tokens = rows_of("class-tokens.csv")
    assert tokens["rossi"]["Email"] == "ada@example.org; ugo@example.org"

    gate, started = tmp_path / "gate", tmp_path / "started"
    waits = only_in_tournaments(
        f"open({str(started)!r}, 'w').close()",
        f"while not os.path.exists({str(gate)!r}): time.sleep(0.02)",
    )
    for team, source in (("rossi", waits), ("..", FIRST)):
        Path("bot.py").write_text(source)
        server.client(tokens[team]["token"]).submit("bot.py", name="mine")
    monkeypatch.setenv("ARENA_TOKEN", server.organiser.add_assistant("Anna").token)

    grading = server.organiser.start_grading("house/greedy", boards=2, target=1, move_ms=60_000)
    wait_until(started.exists)
    assert server.organiser.grading(grading.name).matches_played == 4
    assert [line["type"] for line in server.organiser.log(grading.name)] == ["tournament"]
    assert "in a grading" in cli("bot", "output", "rossi/mine", grading.name)
    student = signed_in(server, tokens["rossi"]["token"])
    own_page = student.read("/team")
    assert "Results show when the last match ends" in own_page and "Withdraw" not in own_page
    pairing_page = student.read(f"/tournaments/{grading.name}/rounds/1/pairings/0")
    assert "when the grading’s last match ends" in pairing_page
    server.stop()
    gate.touch()
    server.start()
    assert "Graded 2 of 3 teams" in cli("grade", "--resume", grading.name, "-o", "grades.csv")

    grades = rows_of("grades.csv")
    assert stat.S_IMODE(Path("grades.csv").stat().st_mode) == 0o600
    assert [(row["status"], row["version"], row["matches"]) for row in grades.values()] == [
        ("graded", "../mine@1", "4"),
        ("no-bot", "", ""),
        ("graded", "rossi/mine@1", "4"),
    ]
    assert (grades["rossi"]["Name"], grades["rossi"]["Status (roster)"]) == ("Ada; Ugo", "'=1+1")
    # The two bots choose alike, so the same deals give them the same matches.
    matches = [line["score"] for line in server.matches(grading.name)]
    assert matches[:4] == matches[4:] and grades["rossi"]["won"] == grades[".."]["won"]
    server.organiser.download_log("log.jsonl", grading.name)
    assert verify_log(Path("log.jsonl"), grading.commitment).unchecked == []
    assert server.organiser.ratings() == []
    with pytest.raises(NotAllowedError):
        server.client(tokens["rossi"]["token"]).grades(grading.name)

    early = ["--as-of", "2020-01-31 18:00", "--timezone", "Rome"]
    answer = cli.json("grade", "--against", "house/random", "house/greedy", *early)
    assert answer["tournament"]["settings"]["as_of"] == "2020-01-31T17:00:00+00:00"
    assert {row["status"] for row in rows_of(answer["file"]).values()} == {"no-bot"}

    assert "With no hosted bot: idle" in cli("bot", "download", "--all", "-o", "sources")
    assert Path("sources/rossi/bot.py").read_text() == waits
    assert Path("sources", rows_of("sources/index.csv")[".."]["folder"], "bot.py").exists()
    assert "not an empty folder" in cli.error("bot", "download", "--all", "-o", "sources")
    assert "rossi/mine@1" in cli("bot", "history", "rossi/mine")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("grade", "name the baselines"),
        ("grade --against house/gredy", "house/greedy"),
        ("grade --against house/greedy -o missing/grades.csv", "can't write the grades"),
        ("grade --resume marks --boards 3", "keeps its settings"),
        ("bot download -o sources", "or give --all"),
    ],
)
def test_a_mistake_is_named_before_anything_is_played(cli, words, cause):
    assert cause in cli.error(*words.split())


@pytest.mark.parametrize(
    ("name", "fit"),
    [("Caffè Più", "Caffè Più"), ("..", "__"), ("a\\b:c", "a_b_c"), ("Con", "_Con"), ("-x", "_x")],
)
def test_any_name_makes_a_file_name(name, fit):
    assert file_name(name) == fit
