"""Follows docs/competitor/tutorial.md to the letter."""

import re
import shlex
import shutil
from pathlib import Path

from arena_core.base import process_pool
from tests.arena_cli.local_bots import write
from tests.support.paths import ROOT

TUTORIAL = ROOT / "docs/competitor/tutorial.md"


def test_the_tutorial_leads_to_a_proven_bot_on_a_server(arena, start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CONFIG", str(tmp_path / "config"))
    server = start_server("--sandbox", "process")
    team = server.add_team()
    own = {"HOST:PORT": server.address, "TOKEN": team.token}
    said = {}
    # Most of the time goes on starting the bots' processes. Each core would get its own.
    monkeypatch.setattr(process_pool, "cores", lambda: 1)

    blocks = re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL.read_text("utf-8"), re.S | re.M)
    for language, block in blocks:
        if language == "python":
            Path(block.splitlines()[0].removeprefix("# ")).write_text(block)
            continue
        for step in block.split("$ ")[1:]:
            command, *shown = step.splitlines()
            program, *words = (own.get(word, word) for word in shlex.split(command))
            said[command] = {"arena": arena, "cp": shutil.copy}[program](*words)
            for line in shown:
                assert " ".join(line.split()) in " ".join(said[command].split())

    (proof,) = (text for command, text in said.items() if "house/greedy --sprt" in command)
    assert "A is better than B (LLR" in proof
    assert [version.state for version in server.client(team.token).versions("mine")] == ["passed"]

    # The two slips that the last step invites are tried here, to spare starting another server.
    assert 'Did you mean "mine"?' in arena.error("submit", "mien", "--name", "mine")
    write("mine/bot.py", "from strategy import play")
    shutil.copy("old.py", "mine/strategy.py")
    assert "give its folder" in arena.run("submit", "mine/bot.py", "--name", "mine").err
