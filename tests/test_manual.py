"""The README's commands run, and the manual's links and limits are true."""

import dataclasses
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from arena_cli import main
from arena_core.base.limits import Limits
from tests.support.server import ARENA

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
GENERATED = {"__pycache__", "build", "dist", "runs"}


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def test_readme_bot_plays_the_readme_tournament(start_server, tmp_path, monkeypatch, capsys):
    readme = (ROOT / "README.md").read_text()
    (tmp_path / "my_bot.py").write_text(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1])
    lines = "".join(re.findall(r"```sh\n(.*?)```", readme, re.DOTALL)).splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("arena ")]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARENA_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    bot = None
    try:
        for words in commands:
            if words == ["serve"]:
                server = start_server(data=Path(os.environ["ARENA_DATA"]))
            elif words[0] == "connect":
                bot = subprocess.Popen([*ARENA, *words], stdout=subprocess.DEVNULL)
                server.wait_online("organiser/mine")
            else:
                assert main(words) == 0, words
    finally:
        if bot:
            bot.terminate()
            bot.wait()
    assert "cup.jsonl verifies: 30 matches" in capsys.readouterr().out


def leads_somewhere(target, anchor):
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    without_code = re.sub("`[^`]*`", "", prose(page))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", without_code):
        assert leads_somewhere(page.parent / file if file else page, anchor), f"{file}#{anchor}"


def test_pages_named_in_source_exist():
    files = [*ROOT.iterdir(), *ROOT.glob("[!.]*/**/*"), *ROOT.glob(".ci/*")]
    mentions = [
        (file, path, anchor)
        for file in files
        if file.is_file() and not GENERATED & set(file.relative_to(ROOT).parts)
        for path, anchor in re.findall(
            r"\b(docs/[\w/-]+\.(?:md|png))#?([\w-]*)", file.read_text("utf-8", "replace")
        )
    ]
    assert mentions
    assert [each for each in mentions if not leads_somewhere(ROOT / each[1], each[2])] == []


def test_readme_leads_to_every_page_and_every_limit_is_documented():
    readme, server = prose(PAGES[0]), prose(ROOT / "docs/organiser/server.md")
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [path for path in paths if f"({path})" not in readme] == []
    assert [f.name for f in dataclasses.fields(Limits) if f"`{f.name}`" not in server] == []
