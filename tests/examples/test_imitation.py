import re
import runpy
import sys

from arena import load_bot
from scopone import Deal, Rules
from tests.support.paths import ROOT


def test_example_imitates_the_winner_of_a_downloaded_log(server, tmp_path, monkeypatch, capsys):
    name, log = server.begin("house/random", "house/greedy", boards=10), tmp_path / "log.jsonl.gz"
    server.organiser.wait(name)
    server.organiser.download_log(log, name)
    flags = ["--steps", "30", "--boards", "0"]
    monkeypatch.setattr(sys, "argv", ["imitate.py", str(log), str(tmp_path / "bot"), *flags])
    monkeypatch.syspath_prepend(ROOT / "examples/learning")

    runpy.run_path(str(ROOT / "examples/learning/imitate.py"), run_name="__main__")

    printed = capsys.readouterr().out
    assert f"imitating {server.organiser.standings(name)[0].bot}," in printed
    same, chance = map(float, re.findall(r"([\d.]+)%", printed))
    assert same > chance + 10
    deal = Deal.shuffled(1, 0, Rules())
    assert load_bot(tmp_path / "bot")(deal.view(deal.turn)) in deal.legal
