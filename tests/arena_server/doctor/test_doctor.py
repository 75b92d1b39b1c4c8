"""`arena doctor` finds what is broken, and says what to do."""

import json
from pathlib import Path

import pytest

from arena_server.doctor.containers import check_images, check_sdk, installed_sdk, judge_limits
from arena_server.doctor.storage import check_free_space
from arena_server.sandbox.docker.confinement import Confinement
from arena_server.store.database import open_store
from tests.arena_cli.commands.conftest import Command
from tests.arena_server.backup.test_backup import at, only_sqlite, store_bundle
from tests.arena_server.store.conftest import next_release, scripted
from tests.support.docker import docker_api
from tests.support.postgres import PASSWORD

__all__ = ["docker_api", "next_release", "scripted"]


@pytest.fixture
def doctor(capsys):
    """Returns the findings by check and status, once they are seen to agree with the exit."""

    def run(data, database=None, sandbox="none", *flags):
        words = ["doctor", "--json", "--sandbox", sandbox, *at(data, database), *flags]
        outcome = Command(capsys).run(*words)
        findings = json.loads(outcome.out)
        assert outcome.status == any(each["status"] == "broken" for each in findings)
        assert all(bool(each["fix"]) == (each["status"] != "ok") for each in findings), findings
        assert PASSWORD not in outcome.out + outcome.err
        return {(f["check"], f["status"]): f"{f['detail']} {f['fix']}" for f in findings}

    return run


def test_a_new_machine_is_well_and_is_left_as_it_was(doctor, tmp_path):
    assert "no arena yet" in doctor(tmp_path / "new" / "data")["database", "ok"]
    assert not list(tmp_path.iterdir())


def test_a_database_in_use_is_checked_beside_its_server(doctor, scripted):
    with open_store(scripted.data, scripted.database):
        assert "up to date" in doctor(scripted.data, scripted.database)["database", "ok"]


def test_older_and_newer_databases_are_told_apart(doctor, scripted, next_release):
    next_release()
    assert "arena backup" in doctor(scripted.data, scripted.database)["database", "warning"]
    scripted.sql("UPDATE alembic_version SET version_num = '9999'")
    assert "newer version" in doctor(scripted.data, scripted.database)["database", "broken"]


@only_sqlite
def test_a_lost_bundle_an_open_folder_and_a_damaged_file_are_found(doctor, scripted):
    (scripted.data / "bundles").mkdir()
    store_bundle(scripted, b"a bundle")
    assert ("bundles", "ok") in doctor(scripted.data)
    next(scripted.data.glob("bundles/*")).unlink()
    scripted.data.chmod(0o755)
    findings = doctor(scripted.data)
    assert "lacks 1 of 1" in findings["bundles", "broken"]
    assert "chmod 700" in findings["disk", "warning"]

    scripted.engine.dispose()
    with (scripted.data / "arena.sqlite").open("r+b") as file:
        file.seek(4096 * 5)
        file.write(b"\xff" * 4096)
    assert "backup" in doctor(scripted.data)["database", "broken"]


def test_a_folder_that_cannot_be_written_or_is_nearly_full_is_found(doctor, tmp_path):
    (tmp_path / "file").touch()
    assert "Nothing can be written" in doctor(tmp_path / "file")["disk", "broken"]
    statuses = [check_free_space("disk", Path(), mb << 20).status for mb in (50, 500, 5000)]
    assert statuses == ["broken", "warning", "ok"]


@pytest.mark.postgres
def test_postgres_is_checked_for_access_and_durability(doctor, postgres, tmp_path):
    url = postgres.database()
    assert "fsync off" in doctor(tmp_path, url)["database", "warning"]
    wrong = url.replace(PASSWORD, f"{PASSWORD}x")
    assert "authentication failed" in doctor(tmp_path, wrong)["database", "broken"]
    name = url.rpartition("/")[2]
    postgres.sql(url, f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    assert "read-only" in doctor(tmp_path, url)["database", "broken"]


def test_without_docker_the_other_checks_still_run(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    outcome = Command(capsys).run("doctor", *at(tmp_path))
    assert outcome.status == 1
    assert outcome.out.startswith("broken   docker    Docker can't be reached")
    assert "Start Docker" in outcome.out
    assert "ok       database" in outcome.out


def test_missing_images_and_a_stale_sdk_name_the_command_that_mends_them():
    assert check_images([]).status == "broken"
    assert "build" in check_images(["python"]).fix
    assert "python" not in check_images(["python"]).fix
    installed = installed_sdk()
    assert check_sdk("python", dict(installed), installed).status == "ok"
    stale = installed | {"sdk/arena/__init__.py": b""}
    assert check_sdk("python", stale, installed).fix == "Run: arena runtime build python"


def test_a_limit_that_was_dropped_is_broken_and_one_unseen_is_doubtful():
    asked = Confinement(cpus=frozenset([1]), memory_mb=1, processes=8, scratch_mb=1)
    assert judge_limits("memory=max\nprocesses=8", asked).detail.endswith("on: memory.")
    assert judge_limits("memory=1048576\nprocesses=8", asked).status == "warning"


@pytest.mark.docker
def test_a_confined_container_is_really_started(doctor, docker_api, tmp_path):
    findings = doctor(tmp_path, None, "docker")
    assert "memory, processes, CPU" in findings["limits", "ok"]
    assert {("images", "ok"), ("upload", "ok"), ("clock", "ok")} <= findings.keys()
    assert any(check == "sdk" for check, _ in findings)
    refused = doctor(tmp_path, None, "docker", "--oci-runtime", "absent")
    assert "no OCI runtime 'absent'" in refused["limits", "broken"]
