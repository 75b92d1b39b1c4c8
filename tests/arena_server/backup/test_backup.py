"""Backups, and the way between the two databases."""

import hashlib
import json
import os
import signal
import stat
import tracemalloc
import zipfile
from functools import partial

import filelock
import pytest
from sqlalchemy import insert

from arena_core.verify.log import verify_log
from arena_server.store import teams
from arena_server.store.database import open_store
from arena_server.store.engines import database_url, opened
from arena_server.store.models import TeamRow, VersionRow, utc_now
from tests.arena_cli.commands.conftest import Command
from tests.arena_server.store.conftest import next_release, scripted
from tests.arena_server.tournaments.remotes import HOUSE
from tests.arena_server.tournaments.scripted_arena import ScriptedArena, dump
from tests.support.forked import ForkedCommand, kill_at
from tests.support.server import wait_until
from tests.support.uploads import LAST, Uploader, only_in_tournaments

__all__ = ["next_release", "scripted"]

only_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


@pytest.fixture
def arena(capsys):
    return Command(capsys)


@pytest.fixture
def backups(tmp_path_factory):
    """A folder away from the arena's own."""
    return tmp_path_factory.mktemp("backups")


@pytest.fixture
def populated(scripted):
    """An arena with a finished tournament, a bundle and a token."""
    scripted.begin("cup", "a/x", "b/x", "città/x", rounds=2)
    scripted.play_out("cup")
    (scripted.data / "bundles").mkdir()
    (scripted.data / "organiser.token").write_text("arena_" + "0" * 48)
    store_bundle(scripted, b"a bundle")
    return scripted


@pytest.fixture
def file(arena, populated, backups):
    arena("backup", backups / "file", *at(populated.data, populated.database))
    return backups / "file"


def at(data, database=None):
    return ["--data", data, *(["--database", database] if database else [])]


def store_bundle(scripted, content):
    sha256, now = hashlib.sha256(content).hexdigest(), utc_now()
    (scripted.data / "bundles" / f"{sha256}.tar.gz").write_bytes(content)
    facts = {"state": "passed", "runtime": "python", "received_at": now, "chosen_at": now}
    row = VersionRow(bot_id=1, number=len(content), sha256=sha256, size=len(content), **facts)
    scripted(lambda session: session.add(row))


def files_in(data):
    kept = [*data.glob("*.token"), *data.glob("bundles/*.tar.gz")]
    return {path.relative_to(data): path.read_bytes() for path in kept}


def rewrite(file, change):
    """Changes a backup's entries, and leaves it a sound zip."""
    with zipfile.ZipFile(file) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (entries | change(entries)).items():
            archive.writestr(name, content)


def test_a_backup_is_private_and_restores_every_row_and_file(arena, populated, file, backups):
    assert (stat.S_IMODE(file.stat().st_mode), list(backups.iterdir())) == (0o600, [file])
    held = arena.json("restore", file, *at(backups / "new"))
    assert (held["tournaments"], held["matches"], held["bundles"]) == (1, 4, 1)
    assert dump(database_url(backups / "new", None)) == populated.dump()
    assert files_in(backups / "new") == files_in(populated.data)
    for name in ("", "arena.sqlite", "organiser.token"):
        assert not (backups / "new" / name).stat().st_mode & 0o077


@pytest.mark.postgres
def test_a_restored_postgres_has_every_row_and_numbers_on(
    arena, populated, file, backups, postgres
):
    url = postgres.database()
    arena("restore", file, *at(backups / "new", url))
    restored = ScriptedArena(backups / "new", url)
    assert restored.dump() == populated.dump()
    restored.begin("next", "a/x", "d/x")
    restored.play_out("next")
    assert restored.row("next").id == 2
    restored.engine.dispose()


def test_an_older_database_is_saved_as_it_is_and_migrated_when_restored(
    arena, populated, backups, next_release
):
    next_release()
    arena("backup", backups / "file", *at(populated.data, populated.database))
    assert "colour" not in populated.sql("SELECT * FROM team")[0]._fields
    arena("restore", backups / "file", *at(backups / "new"))
    url = database_url(backups / "new", None)
    assert dump(url) == populated.dump()
    with opened(url) as engine, engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT DISTINCT colour FROM team").all() == [("red",)]


@pytest.mark.postgres
@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_memory_does_not_grow_with_the_arena(arena, populated, backups):
    size = 40_000_000  # The commands and the reflected tables take about 10 MB at any size.
    rows = [{"name": "n" * (size // 4000), "key": str(n), "disabled": False} for n in range(4000)]
    populated(lambda s: s.connection().execute(insert(TeamRow).values(created_at=utc_now()), rows))
    store_bundle(populated, bytes(size))
    arena("backup", backups / "warm", *at(populated.data, populated.database))
    tracemalloc.start()
    try:
        arena("restore", backups / "warm", *at(backups / "new"))
        arena("backup", backups / "file", *at(populated.data, populated.database))
        assert tracemalloc.get_traced_memory()[1] < size / 2
    finally:
        tracemalloc.stop()


def test_what_is_in_use_or_not_empty_is_refused_and_left_alone(arena, populated, file, backups):
    before = populated.dump(), files_in(populated.data)
    url = populated.database or f"sqlite:///{populated.data / 'arena.sqlite'}"
    assert "is not empty" in arena.error("restore", file, *at(populated.data))
    assert "is not empty" in arena.error("restore", file, *at(backups / "new", url))
    with open_store(populated.data, populated.database):
        assert "another server is using" in arena.error("restore", file, *at(backups / "new", url))
    with filelock.FileLock(backups / "new" / "server.lock"):
        assert "another server is using" in arena.error("restore", file, *at(backups / "new"))
    assert (populated.dump(), files_in(populated.data)) == before


@pytest.mark.postgres
@only_sqlite
def test_another_programs_database_is_refused(arena, file, backups, postgres):
    url = postgres.database()
    postgres.sql(url, "CREATE TABLE invoices (id int)")
    assert "is not empty" in arena.error("restore", file, *at(backups / "new", url))


@pytest.mark.postgres
@only_sqlite
def test_a_load_that_fails_half_way_can_be_tried_again(arena, populated, file, backups, postgres):
    populated.sql("UPDATE match SET attempt = 1 << 40")
    arena("backup", backups / "unfit", *at(populated.data))
    target = at(backups / "new", postgres.database())
    assert "could not be loaded" in arena.error("restore", backups / "unfit", *target)
    assert arena.json("restore", file, *target)["matches"] == 4


@only_sqlite
def test_a_damaged_or_newer_backup_is_refused_and_leaves_nothing(arena, file, backups):
    def manifest_with(**fields):
        name = "arena-backup.json"
        return lambda entries: {name: json.dumps(json.loads(entries[name]) | fields)}

    sound, target = file.read_bytes(), at(backups / "new")
    for change, complaint in [
        (lambda _: {"organiser.token": b"another"}, "damaged"),
        (manifest_with(sha256={"arena.sqlite": "", "../outside": ""}), "damaged"),
        (manifest_with(format=3), "newer version"),
    ]:
        file.write_bytes(sound)
        rewrite(file, change)
        assert complaint in arena.error("restore", file, *target)
    for content in (b"", sound[:-40], sound[:200] + bytes(50) + sound[250:]):
        file.write_bytes(content)
        assert "damaged" in arena.error("restore", file, *target)
    file.write_bytes(sound)
    assert arena.json("restore", file, *target)["matches"] == 4


@only_sqlite
def test_a_backup_of_a_later_revision_is_refused(
    arena, populated, backups, next_release, monkeypatch
):
    next_release()
    with open_store(populated.data):
        arena("backup", backups / "file", *at(populated.data))
    monkeypatch.undo()
    assert "newer version" in arena.error("restore", backups / "file", *at(backups / "new"))


@only_sqlite
def test_a_backup_that_fails_leaves_the_last_one(arena, populated, file, backups, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    last = file.read_bytes()
    populated(teams.add, "late", 64)
    monkeypatch.setattr(os, "fsync", disk_full)
    assert "No space" in arena.error("backup", file, *at(populated.data))
    assert (list(backups.iterdir()), file.read_bytes()) == ([file], last)


@only_sqlite
def test_a_backup_names_what_is_wrong_with_its_request(arena, populated, backups):
    file, source = backups / "file", at(populated.data)
    assert "not an arena's data folder" in arena.error("backup", file, *at(backups))
    assert "holds no arena" in arena.error("backup", file, *at(populated.data, f"sqlite:///{file}"))
    assert "is a folder" in arena.error("backup", backups, *source)
    assert "no folder" in arena.error("backup", file / "file", *source)
    assert "not a backup" in arena.error("backup", populated.data / "organiser.token", *source)
    bundle = next(populated.data.glob("bundles/*"))
    bundle.write_bytes(b"rotten")
    assert f"{bundle.name} is damaged" in arena.error("backup", file, *source)
    bundle.unlink()
    assert "lacks 1 of the database's bundles" in arena.error("backup", file, *source)
    assert not list(backups.iterdir())
    assert arena.json("backup", file, *source, "--allow-missing")["bundles"] == 0


@pytest.mark.postgres
def test_a_backup_under_load_moves_the_arena_to_postgres_and_back(
    arena, start_server, postgres, backups, monkeypatch
):
    def results(server, *cups):
        client = server.organiser
        for team in uploaders:
            server.client(team.team.token).download_version("bot@1", backups / "bundle")
            yield (backups / "bundle").read_bytes()
        yield client.ratings("automatic"), client.rating_history(HOUSE[0])[0], client.teams()
        yield from ((client.standings(cup), list(client.log(cup))) for cup in cups)

    first = start_server("--sandbox", "process")
    uploaders, go_on = [Uploader(first), Uploader(first)], backups / "go-on"
    # One bot keeps its job in play until the backup is taken, on a machine of any speed.
    lingering = only_in_tournaments(f"while not os.path.exists({str(go_on)!r}): time.sleep(0.01)")
    for uploader, source in zip(uploaders, (lingering, LAST), strict=True):
        uploader.submit(source)
    field = [*(uploader.bot for uploader in uploaders), *HOUSE]
    done = first.begin(*field, rounds=1, boards=2, move_ms=60_000)
    first.organiser.wait(done)
    # Under other rules, so that they leave the default pool's ratings alone.
    settings = {"rules": "traditional", "target": 1, "move_ms": 60_000}
    running = first.begin(*field, rounds=3, boards=5, **settings)
    commitment = first.organiser.tournament(running).commitment
    load = first.begin(*HOUSE, boards=5000, **settings)
    stored_before = wait_until(lambda: first.organiser.tournament(load).matches_played)
    saved = arena.json("backup", backups / "first", *at(first.data))["matches"]
    assert 8 + stored_before <= saved < 10_000
    expected = list(results(first, done))
    first.stop()
    go_on.touch()

    url = postgres.database()
    monkeypatch.setenv("ARENA_DATABASE", url)
    arena("restore", backups / "first", *at(backups / "second"))
    second = start_server("--sandbox", "process", "--database", url, data=backups / "second")
    assert second.organiser_token == first.organiser_token
    second.organiser.cancel(load)
    matches = second.matches(running)
    assert len({(m["round"], m["pairing"], m["board"], m["half"]) for m in matches}) == 60
    assert len(matches) == 60
    assert not any(line.faults for line in second.organiser.standings(running))
    second.organiser.download_log(backups / "log.jsonl", running)
    [_, restored] = next(second.organiser.log(running))["secrets"]
    assert verify_log(backups / "log.jsonl", commitment, restored["commitment"]).unchecked == []
    assert list(results(second, done)) == expected

    arena("backup", backups / "last", *at(second.data))
    monkeypatch.delenv("ARENA_DATABASE")
    arena("restore", backups / "last", *at(backups / "third"))
    third = start_server(data=backups / "third")
    assert list(results(third, done, running)) == list(results(second, done, running))


@only_sqlite
def test_backup_restore_and_doctor_follow_the_servers_settings_file(
    arena, populated, backups, monkeypatch
):
    monkeypatch.delenv("ARENA_DATA")
    old, new = backups / "old.toml", backups / "new" / "arena.toml"
    old.write_text(f"data = '{populated.data}'\nport = 1\n[limits]\nfiles = 9")
    new.parent.mkdir()
    new.write_text(f"data = '.'\ndatabase = 'sqlite:///{backups}/other.db'\nsandbox = 'none'")
    taken = arena.json("backup", backups / "file", "--settings", old)
    assert arena.json("restore", backups / "file", "--settings", new) == taken
    assert files_in(new.parent) == files_in(populated.data)
    assert arena.json("backup", backups / "file", "--settings", new)["matches"] == taken["matches"]
    said = arena("doctor", "--settings", new)
    assert "other.db answers" in said
    assert "Not needed with --sandbox none" in said

    old.write_text("databse = 'sqlite:///other.db'")
    assert 'Did you mean "database"?' in arena.error("backup", backups / "file", "--settings", old)


def killed(function, log, *words):
    command = ForkedCommand(list(map(str, words)), log, partial(kill_at, function))
    assert command.wait(30) == -signal.SIGKILL, log.read_text()


@pytest.mark.postgres
@only_sqlite
def test_a_restore_into_postgres_that_is_killed_after_its_commit_can_be_run_again(
    arena, file, backups, postgres
):
    target = at(backups / "new", postgres.database())
    killed("contextlib.ExitStack:pop_all", backups / "log", "restore", file, *target)
    assert arena.json("restore", file, *target)["matches"] == 4


@only_sqlite
@pytest.mark.parametrize(
    "moment",
    [
        pytest.param("arena_server.backup.restoring:copy_rows", id="unpacked"),
        pytest.param("contextlib.ExitStack:pop_all", id="committed"),
        pytest.param("pathlib.Path:replace", id="placing files"),
    ],
)
def test_a_killed_restore_can_be_run_again(arena, populated, file, backups, moment):
    new = backups / "new"
    killed(moment, backups / "log", "restore", file, *at(new))
    assert arena.json("restore", file, *at(new))["matches"] == 4
    assert dump(database_url(new, None))["match"] == populated.dump()["match"]
    assert files_in(new) == files_in(populated.data)
    assert not list(new.glob(".*"))


@only_sqlite
def test_a_killed_restore_is_not_served_and_gives_way_to_another_backup(
    arena, populated, file, backups
):
    new = backups / "new"
    killed("pathlib.Path:replace", backups / "log", "restore", file, *at(new))
    in_use = f"sqlite:///{populated.data / 'arena.sqlite'}"
    assert "is not empty" in arena.error("restore", file, *at(new, in_use))
    assert "Run arena restore again" in arena.error("serve", "--port", "0", *at(new))
    store_bundle(populated, b"a later bundle")
    arena("backup", file, *at(populated.data))
    assert arena.json("restore", file, *at(new))["bundles"] == 2
    assert files_in(new) == files_in(populated.data)


@only_sqlite
def test_a_killed_backup_leaves_only_the_last_one(populated, file, backups, tmp_path_factory):
    last, log = file.read_bytes(), tmp_path_factory.mktemp("log") / "log"
    killed("os:fsync", log, "backup", file, *at(populated.data))
    wait_until(lambda: list(backups.iterdir()) == [file])
    assert file.read_bytes() == last


@only_sqlite
def test_a_backup_clears_up_after_a_power_cut_but_not_a_backup_under_way(arena, populated, backups):
    dead, alive = backups / ".arena-backup-dead", backups / ".arena-backup-alive"
    for folder in (dead, alive):
        folder.mkdir()
        (folder / "arena.sqlite").write_text("secrets")
        (folder / "lock").touch()
    with filelock.FileLock(alive / "lock"):
        arena("backup", backups / "file", *at(populated.data))
    assert set(backups.iterdir()) == {alive, backups / "file"}
