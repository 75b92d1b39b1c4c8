import csv
import gzip
import io
import json
from pathlib import Path

from rich.console import Console

from arena import Pool, Rating, RatingList
from arena_cli.terminal import render
from arena_cli.terminal.render import print_ratings
from arena_core.base.spreadsheet import to_csv
from scopone import Rules


def test_standings_export_as_csv(cli, finished):
    lines = cli.json("standings", finished)
    expected = [{k: "" if v is None else str(v) for k, v in line.items()} for line in lines]
    assert list(csv.DictReader(io.StringIO(cli("standings", finished, "--csv")))) == expected
    cli("standings", finished, "--csv", "-o", "table.csv")
    assert list(csv.DictReader(Path("table.csv").read_text("utf-8-sig").splitlines())) == expected


def test_a_narrow_terminal_loses_optional_columns_before_a_name_is_folded(monkeypatch):
    screen = Console(file=io.StringIO(), width=30, force_terminal=True, color_system=None)
    monkeypatch.setattr(render, "console", screen)
    headings = ["Bot", ">Byes", ">Faults", ">Best"]
    render.print_table(headings, [["napoli/counter", 1, 2, 3]], optional=["Byes", "Faults"])
    head, _, row = map(str.split, screen.file.getvalue().splitlines())
    assert (head, row) == (["Bot", "Faults", "Best"], ["napoli/counter", "2", "3"])


def test_no_name_becomes_a_formula_and_numbers_stay_numbers():
    row = ["=1+1", " +a", "-b", "@c", "a;=1", "a-b", -3]
    assert to_csv([row]) == "'=1+1,' +a,'-b,'@c,a;'=1,a-b,-3\r\n"


def test_ratings_show_intervals_and_the_pool(cli, finished):
    ratings = cli.json("ratings", "--target", 13)
    printed = cli("ratings", "--target", 13)
    assert len(ratings) == 2 and "automatic, target 13" in printed
    for rating in ratings:
        assert rating["matches"] == 4
        assert f"{rating['low']:.0f} to {rating['high']:.0f}" in printed


def test_other_pools_come_with_the_command_that_shows_them(cli, finished):
    printed = cli("ratings", "--target", 999)
    assert "Nobody has a rating" in printed
    assert "arena ratings --rules automatic --target 13" in printed


def test_groups_that_never_met_are_said_not_to_compare(capsys):
    ratings = tuple(Rating(f"a/{group}", 1500, 1400, 1600, 2, group) for group in (0, 1))
    print_ratings(RatingList(ratings, Pool(Rules()), ()))
    assert "can't be compared" in capsys.readouterr().out


def test_a_history_has_a_point_for_each_round(cli, finished):
    words = ("ratings", "--history", "house/greedy", "--target", 13)
    assert [(p["tournament"], p["round"]) for p in cli.json(*words)] == [(finished, 1)]
    assert finished in cli(*words)


def test_a_log_is_the_same_piped_saved_or_packed(cli, finished):
    piped = cli("logs", finished).encode()
    assert cli.json("logs", finished, "-o", "a.jsonl") == {"file": "a.jsonl", "matches": 4}
    cli("logs", finished, "-o", "a.jsonl.gz")
    assert Path("a.jsonl").read_bytes() == gzip.decompress(Path("a.jsonl.gz").read_bytes()) == piped
    assert "verifies" in cli("verify", "a.jsonl.gz")


def test_a_log_is_chosen_by_bot_or_by_match(cli, finished):
    def ids(*words):
        lines = map(json.loads, cli("logs", *words).splitlines())
        return [line["id"] for line in lines if line["type"] == "match"]

    played = ids(finished)
    assert set(played) <= set(ids("--bot", "house/greedy"))
    assert ids("--match", played[1]) == [played[1]]
    assert "which matches" in cli.error("logs")
