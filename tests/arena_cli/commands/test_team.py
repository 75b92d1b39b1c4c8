import csv
import errno
import stat
from pathlib import Path

import pytest

from arena import TokenError
from tests.support.server import unique


def roster(*names):
    Path("teams.csv").write_bytes("\r\n".join(["Coppa;", "Squadra;", *names]).encode("cp1252"))
    return "teams.csv"


def saved_tokens(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row["team"]: row["token"] for row in csv.DictReader(file)}


def test_add_gives_a_token_that_works(cli, server):
    added = cli.json("team", "add", name := unique("team"))
    assert list(added) == ["name", "token"]
    assert server.client(added["token"]).caller().team == name


def test_rotating_replaces_the_token(cli, server):
    team = server.add_team()
    token = cli.json("team", "rotate", team.name)["token"]
    assert server.client(token).caller().team == team.name
    with pytest.raises(TokenError):
        server.client(team.token).caller()


def test_a_team_is_disabled_and_enabled(cli, server):
    name = server.add_team().name
    for verb, disabled in (("disable", True), ("enable", False)):
        cli("team", verb, name)
        assert {"name": name, "token": None, "disabled": disabled} in cli.json("team", "list")


@pytest.mark.parametrize("name", ["[bold]x[]", ":smile:", "東京", "\\[red]a\\"])
def test_a_name_is_printed_as_it_is(cli, name):
    assert name in cli("team", "add", name)
    assert name in cli("team", "list")


def test_an_escape_sequence_never_reaches_the_terminal(cli):
    assert "\x1b" not in cli.error("team", "import", "\x1b[2J.csv")


def test_imported_tokens_work_and_are_private(cli, server):
    names = [unique("Caffè"), unique("Più")]
    assert "teams-tokens.csv" in cli("team", "import", roster(*names))
    tokens = saved_tokens("teams-tokens.csv")
    assert [server.client(tokens[name]).caller().team for name in names] == names
    assert stat.S_IMODE(Path("teams-tokens.csv").stat().st_mode) == 0o600


def test_importing_again_changes_nothing_and_overwrites_nothing(cli):
    first, second = unique("team"), unique("team")
    cli("team", "import", roster(first))
    before = {path: path.read_bytes() for path in Path().glob("*.csv")}

    assert "Nothing changed" in cli("team", "import", "teams.csv")
    assert {path: path.read_bytes() for path in Path().glob("*.csv")} == before

    imported = cli.json("team", "import", roster(first, second))
    assert imported[0] == {"name": first, "token": None}
    assert saved_tokens("teams-tokens-2.csv") == {second: imported[1]["token"]}
    assert Path("teams-tokens.csv").read_bytes() == before[Path("teams-tokens.csv")]


@pytest.mark.parametrize("output", ["missing/tokens.csv", "."])
def test_no_team_is_added_if_its_token_could_not_be_saved(cli, output):
    name = unique("unsaved")
    assert "No team was added" in cli.error("team", "import", roster(name), "-o", output)
    assert name not in cli("team", "list")


def test_tokens_are_printed_if_the_disk_fills_after_the_call(cli, server, monkeypatch):
    syncs = []

    def fsync(descriptor):
        syncs.append(descriptor)
        if len(syncs) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fsync)
    outcome = cli.run("team", "import", roster(unique("team")))
    token, name = outcome.out.split()
    assert outcome.status == 1
    assert server.client(token).caller().team == name


def test_a_refused_import_leaves_no_file(cli):
    assert "a/b" in cli.error("team", "import", roster("a/b"))
    assert not Path("teams-tokens.csv").exists()


def test_a_dry_run_says_what_it_would_do_and_does_nothing(cli, server):
    old, new = server.add_team().name, unique("team")
    words = ("team", "import", roster(old.upper(), new), "--dry-run")
    assert cli.json(*words) == [{"name": old, "new": False}, {"name": new, "new": True}]
    assert 'from the column "Squadra"' in cli(*words)
    assert new not in cli("team", "list") and not Path("teams-tokens.csv").exists()
    assert "belongs to the arena" in cli.error("team", "import", roster("house"), "--dry-run")
