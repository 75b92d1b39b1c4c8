import pytest

import arena
from scopone import Rules


def test_a_round_robin_comes_back_as_values(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "json.py").write_text("raise SystemExit('shadowed')")
    rules, bots = Rules.named("traditional", target=3), ["greedy", "random", "random"]
    options = {"rules": rules, "boards": 1, "seed": "-1", "jobs": 1, "log": tmp_path / "log"}
    report = arena.run_round_robin(bots, gauntlet=True, **options)
    assert [(each.rules, each.seed, each.partner) for each in report.pairings] == [
        (rules, "-1", None)
    ] * 2
    assert report.matches == len(list(arena.read_log("log"))) == 4


def test_mistakes_are_errors():
    with pytest.raises(arena.InvalidError, match=r"^-nobody doesn't exist"):
        arena.run_match("-nobody", "greedy")
    with pytest.raises(TypeError, match="no option 'board'"):
        arena.run_match("greedy", "greedy", board=3)
    with pytest.raises(arena.InvalidError, match="three bots or more"):
        arena.run_round_robin(["greedy", "random"])
