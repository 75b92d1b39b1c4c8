import runpy
import sys

import arena
from tests.support.paths import ROOT


def test_example_tunes_on_one_set_of_deals_and_confirms_on_another(monkeypatch, tmp_path, capsys):
    reports, run_match = [], arena.run_match

    def recorded(*bots, **options):
        reports.append(run_match(*bots, **options))
        return reports[-1]

    monkeypatch.setattr(arena, "run_match", recorded, raising=False)
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path))
    flags = ["--trials", "1", "--boards", "1", "--cap", "2", "--jobs", "1"]
    monkeypatch.setattr(sys, "argv", ["tune.py", *flags])

    runpy.run_path(str(ROOT / "examples/tuning/tune.py"), run_name="__main__")

    trial, test = reports
    assert trial.bots[0].bot == test.bots[0].bot != test.bots[1].bot
    assert trial.seed != test.seed
    assert not any(test.bots[0].faults.values())
    printed = capsys.readouterr().out
    assert f"best: {test.bots[0].bot}\non 2 fresh boards" in printed
    assert printed.endswith("the verdict is: undecided\n")
