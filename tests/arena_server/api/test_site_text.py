"""The site's title, introduction and announcements, through the commands and `Client`."""

import json

import pytest

import arena
from arena_cli import main
from tests.support.server import unique


@pytest.fixture
def run(server, capsys):
    def run(*words, token=server.organiser_token, status=0):
        assert main(["site", *words, "--server", server.address, "--token", token]) == status
        said = capsys.readouterr()
        return said.err if status else said.out

    yield run
    server.organiser.set_site_text(title="", introduction="")
    for post in server.organiser.site_text().announcements:
        server.organiser.retract_announcement(post.number)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_text_is_set_without_touching_the_other(server, run, tmp_path, encoding):
    (file := tmp_path / "intro.md").write_bytes("# Città\r\n\r\nWelcome.\r\n".encode(encoding))
    run("set", "--title", " Winter\ncup ")
    run("set", "--file", str(file))
    assert server.client().site_text() == arena.SiteText("Winter cup", "# Città\n\nWelcome.", ())
    assert run("set", "--title", "") == "Removed the title.\n"
    assert run("show", token="").startswith("# Città\n\nWelcome.\n")


def test_history_keeps_who_posted_and_who_retracted(server, run):
    assistant = server.organiser.add_assistant(unique("anna"))
    first = json.loads(run("announce", "Lunch \x1b[2J\0at one", "--json", token=assistant.token))
    server.organiser.set_site_text(title="Lunch")
    second = server.organiser.announce("Lunch at two")
    assert second.number == first["number"] + 1
    assert [p.number for p in server.client().site_text().announcements] == [
        second.number,
        first["number"],
    ]
    run("retract", str(first["number"]))
    run("retract", str(first["number"]), token=assistant.token)
    assert server.client().site_text().announcements == (second,)
    kept = server.organiser.posts()[-3]
    assert (kept.text, kept.retracted_by) == ("Lunch  [2J at one", "organiser")
    assert assistant.name in kept.by
    assert "retracted by organiser" in run("history")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["set"], "give --title"),
        (["set", "--title", "x" * 81], "81 characters, and the limit is 80"),
        (["set", "--title", "Kept?", "--introduction", "x" * 10_001], "the limit is 10,000"),
        (["set", "--introduction", "intro.md"], "--file intro.md"),
        (["announce", " \n"], "needs some text"),
        (["announce", "x" * 4001], "the limit is 4,000"),
        (["announce", "--file", "missing.md"], "missing.md"),
        (["announce", "text", "--file", "text.md"], "not both"),
        (["retract", "4000000000"], "no announcement 4000000000"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(server, run, words, cause):
    assert cause in run(*words, status=1)
    assert server.client().site_text() == arena.SiteText("", "", ())
