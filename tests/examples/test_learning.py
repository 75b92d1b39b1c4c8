import re
import runpy
import sys

from tests.support.paths import ROOT


def test_example_learns_exports_and_submits(start_server, tmp_path, monkeypatch, capsys):
    server, folder = start_server("--sandbox", "process"), tmp_path / "my bot"
    team = server.add_team()
    folder.mkdir()
    (folder / ".gitignore").write_text("*.npz\n")
    monkeypatch.setenv("ARENA_SERVER", server.address)
    monkeypatch.setenv("ARENA_TOKEN", team.token)
    flags = ["--steps", "8", "--boards", "12", "--submit", "learner"]
    monkeypatch.setattr(sys, "argv", ["train.py", str(folder), *flags])

    runpy.run_path(str(ROOT / "examples/learning/train.py"), run_name="__main__")

    printed = capsys.readouterr().out
    assert float(re.search(r"wins ([\d.]+)%.* against random", printed)[1]) >= 70
    assert f"submitted {team.name}/learner@1" in printed
    [version] = server.client(team.token).versions("learner")
    assert version.state == "passed"


def test_code_in_the_manual_runs():
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/competitor/learning.md").read_text("utf-8"), re.S
    )
    names = {}
    for block in blocks:
        exec(block, names)
    assert names["game"].agents == []
    names["game"].reset(seed=1)
    view = names["game"].view("player_0")
    assert names["play"](view) in view.legal
