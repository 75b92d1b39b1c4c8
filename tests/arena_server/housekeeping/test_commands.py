"""The commands, on a server with uploads."""

import io

import pytest

import arena
from arena.settings import make_rules
from arena_server.base.data_folder import keeping_bundles
from tests.arena_cli.commands.conftest import Command
from tests.arena_server.tournaments.verifying import verified
from tests.support.server import unique
from tests.support.uploads import FIRST, LAST, Uploader


def command_line(server, capsys, monkeypatch):
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    return Command(capsys)


def test_prune_and_delete_free_files_and_leave_logs_whole(
    start_server, capsys, monkeypatch, tmp_path
):
    server = start_server("--sandbox", "process")
    cli, client, team = (
        command_line(server, capsys, monkeypatch),
        server.organiser,
        Uploader(server),
    )
    team.submit(FIRST)
    team.submit(f"print('hello')\n{LAST}")
    with pytest.raises(arena.RejectedError):
        team.submit("def play(view): raise ValueError")
    cup = client.wait(server.begin(team.bot, "house/random", boards=1, target=1)).name
    practice = client.wait(client.challenge("house/greedy", "house/random", 1).name).name

    def files():
        folders = ("bundles/*.tar.gz", "processes/builds/*/bot")
        return [len(list(server.data.glob(each))) for each in folders]

    assert "nothing to free" in cli("prune")
    planned = cli.json("prune", "--older-than", "0", "--dry-run")
    assert (planned["deleted"], planned["matches"], files()) == ([practice], 2, [3, 2])
    assert cli.json("prune", "--older-than", "0") == planned
    assert (files(), team.output(cup), client.tournaments(practice=True)) == ([2, 1], "", [])
    client.download_version(f"{team.bot}@1", tmp_path / "first.tar.gz")
    with pytest.raises(arena.NotFoundError, match="deleted by the organiser"):
        client.download_version(f"{team.bot}@3", tmp_path / "failed.tar.gz")

    monkeypatch.setattr("sys.stdin", io.StringIO("\nyes\n"))
    declined = cli.run("team", "delete", team.team.name)
    assert (declined.status, f"Would retire: {team.team.name}, " in declined.out) == (1, True)
    with keeping_bundles(server.data):
        assert "a backup is being taken" in cli.error("bot", "delete", team.bot, "--yes")
    assert "Freed: 2 uploads, 1 build" in cli("team", "delete", team.team.name)
    assert files() == [0, 0]
    with pytest.raises(arena.TokenError):
        team.client.caller()
    assert verified(server, cup, tmp_path).matches == 2
    kinds = [act["kind"] for act in cli.json("acts") if act["subject"] != cup]
    assert kinds == ["add-team", "prune", "retire-bot", "retire-team"]
    cli("backup", tmp_path / "backup.zip", "--data", server.data)


def test_a_renamed_team_plays_on_with_its_rating(server, connect, capsys, monkeypatch, tmp_path):
    cli, client, bot = command_line(server, capsys, monkeypatch), server.organiser, connect(server)
    rules, new = make_rules("automatic", target=2), unique("renamed")

    def play(name):
        cup = client.wait(server.begin(name, "house/random", boards=1, rules=rules)).name
        return cup, {rating.bot: rating.matches for rating in client.ratings(rules)}

    first, _ = play(bot.name)
    cli("team", "rename", bot.team.name, new)
    assert bot.name not in {rating.bot for rating in client.ratings(rules)}
    assert bot.client.caller().team == new
    assert play(f"{new}/bot")[1][f"{new}/bot"] == 4
    assert verified(server, first, tmp_path).matches == 2
    assert f"{new}/bot" in cli("tournament", "replay-pairing", first, 0)
    client.wait(first)
    cli("bot", "delete", f"{new}/bot", "--yes")
    bot.wait_until_gone()


def test_edit_takes_the_flags_of_create(server, capsys, monkeypatch, tmp_path):
    cli, cup = command_line(server, capsys, monkeypatch), unique("cup")
    start = "--starts-at", "2040-01-31 18:00", "--timezone", "Europe/Rome"
    cli("tournament", "create", cup, *start, "--rounds", 3, "--hosted-only", "--move-ms", 50)
    (file := tmp_path / "cup.toml").write_text("boards = 7")
    flags = "--closes-at", "17:00", "--no-hosted-only", "--unset", "rounds", "--file", file
    edited = cli.json("tournament", "edit", cup, *flags)
    assert edited["closes_at"].startswith("2040-01-31T16:00")
    names = ("rounds", "hosted_only", "move_ms", "boards")
    assert [edited["settings"][name] for name in names] == [None, False, 50, 7]
    assert 'Did you mean "rounds"' in cli.error("tournament", "edit", cup, "--unset", "round")
    assert cli("tournament", "delete", cup, "--yes") == f"Deleted: {cup}\n"
    anna = server.organiser.add_assistant(unique("anna"))
    server.client(anna.token).create_tournament(cup)
    assert [(act.kind, act.by) for act in server.organiser.acts() if act.subject == cup] == [
        ("create", "organiser"),
        ("delete", "organiser"),
        ("create", f"assistant @{anna.name}"),
    ]
    assert "add-assistant" in cli("acts")
    assert not server.organiser.status().troubles
