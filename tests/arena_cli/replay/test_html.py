"""`arena replay --html`."""

from pathlib import Path

import pytest

from arena_core.match_log.lines import match_data, match_line
from arena_core.viewer import standalone_html
from tests.arena_cli.commands.conftest import Command
from tests.arena_core.viewer.test_data import record

FIRST, SECOND = record(seed=1), record(names=("società/名", "b/y"), seed=2)


@pytest.fixture
def arena(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("log.jsonl").write_bytes(match_line(FIRST) + match_line(SECOND))
    return Command(capsys)


def test_chosen_match_is_saved_as_a_page(arena):
    said = arena.json("replay", "log.jsonl", "--match", 2, "--html", "match.html")
    assert said == {"file": "match.html", "match": SECOND.plan.id}
    assert Path("match.html").read_bytes().decode() == standalone_html(match_data(SECOND))


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("--html match.html", "add --match"),
        ("--match 1 --seat 0 --html match.html", "leave out --seat"),
        ("--match 1 --html log.jsonl", "is the log itself"),
        ("--match 1 --html nowhere/match.html", "nowhere"),
    ],
)
def test_page_that_cannot_be_made_is_refused_and_nothing_is_written(arena, words, advice):
    log = Path("log.jsonl").read_bytes()
    assert advice in arena.error("replay", "log.jsonl", *words.split())
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"log.jsonl": log}
