"""What each release stored opens whole in this version. `keep.py` makes the data."""

import gzip
import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version

import pytest

from arena.values import Team
from arena_core.verify.log import verify_log
from arena_server.backup import restore
from arena_server.store.engines import opened, sqlite_url
from arena_server.store.schema import upgrade
from tests.releases.answers import answers_of
from tests.releases.keep import RELEASES
from tests.releases.season import FINISHED, HALF_PLAYED, HOSTED, REMOTE
from tests.support.raw import RawBot, faults_of, plays_of


@pytest.fixture(params=sorted(RELEASES.glob("*/")), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def data(release, tmp_path):
    """A copy of the release's data folder."""
    data = tmp_path / "data"
    shutil.copytree(release / "bundles", data / "bundles")
    (data / "arena.sqlite").write_bytes(gzip.decompress((release / "arena.sqlite.gz").read_bytes()))
    (data / "organiser.token").write_text(read_json(release / "tokens.json")["organiser"])
    return data


def contents_of(data):
    with closing(sqlite3.connect(data / "arena.sqlite")) as database:
        rows = sorted(line for line in database.iterdump() if line.startswith("INSERT"))
    bundles = {path.name: path.read_bytes() for path in data.glob("bundles/*.tar.gz")}
    return rows, bundles, (data / "organiser.token").read_text().strip()


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def logs_of(release):
    return {path.name.removesuffix(".jsonl.gz"): path for path in (release / "logs").iterdir()}


def lines_of(log):
    """As `Client.log` gives them. `test_the_logs_verify` checks the signature."""
    lines = [json.loads(line) for line in gzip.decompress(log.read_bytes()).splitlines()]
    for line in lines:
        line.pop("signed_by", None)
    return [line for line in lines if line["type"] != "signature"]


def assert_same(now, then, where):
    """A later version may add fields, and another machine may round a rating differently."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, where
            assert_same(now[key], value, f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, value in enumerate(then):
            assert_same(now[index], value, f"{where}[{index}]")
    else:
        assert now == (pytest.approx(then, abs=0.01) if isinstance(then, float) else then), where


def assert_whole(server, release, tmp_path):
    tokens = read_json(release / "tokens.json")
    organiser = server.client(tokens["organiser"])
    assert_same(answers_of(organiser), read_json(release / "answers.json"), "answers")
    for name, log in logs_of(release).items():
        assert_same(list(organiser.log(name)), lines_of(log), name)
    for team, token in tokens["teams"].items():
        assert server.client(token).caller().team == team
    for each in organiser.versions(HOSTED):
        organiser.download_version(str(each), tmp_path / "bundle")
        assert hashlib.sha256((tmp_path / "bundle").read_bytes()).hexdigest() == each.sha256


def test_this_version_has_kept_its_data():
    assert (RELEASES / version("scopone-arena")).is_dir(), "run: make release-data"


def test_the_data_holds_what_is_hard_to_keep(release):
    header, *matches = lines_of(logs_of(release)[FINISHED])
    assert all(header[field] for field in ("byes", "discarded", "reseeding", "acts"))
    assert faults_of(matches, REMOTE)
    assert any(match["forfeit"] for match in matches)
    answers = read_json(release / "answers.json")
    assert all(answers.values())
    assert len(answers["versions"]) == 2
    assert "l'ultima è" in answers["tournaments"][FINISHED]["output"][0]["text"]


def test_the_logs_verify(release):
    tournaments, logs = read_json(release / "answers.json")["tournaments"], logs_of(release)
    for name, answers in tournaments.items():
        then = answers["details"]["tournament"]
        assert verify_log(logs[name], then["commitment"]).matches == then["matches_played"]


def test_the_backup_restores_all_that_the_data_folder_holds(release, data, tmp_path):
    restore(release / "arena.backup", tmp_path / "restored", None)
    with opened(sqlite_url(data / "arena.sqlite")) as engine:
        upgrade(engine)
    assert contents_of(tmp_path / "restored") == contents_of(data)


def test_the_data_opens_whole_and_its_tournament_plays_on(release, data, start_server, tmp_path):
    server = start_server("--sandbox", "process", data=data)
    assert_whole(server, release, tmp_path)

    team, tokens = REMOTE.partition("/")[0], read_json(release / "tokens.json")
    RawBot(server, Team(team, tokens["teams"][team]), script=RawBot.answer)
    commitment = server.organiser.resume(HALF_PLAYED).commitment
    matches = server.matches(HALF_PLAYED)

    assert_same(matches[:4], lines_of(logs_of(release)[HALF_PLAYED])[1:], "the first round")
    for bot in (f"{HOSTED}@2", REMOTE):
        assert any(plays_of(match, bot) for match in matches[4:])
        assert faults_of(matches, bot) == []
    server.organiser.download_log(tmp_path / "log.jsonl", HALF_PLAYED)
    report = verify_log(tmp_path / "log.jsonl", commitment)
    assert (report.matches, report.unchecked) == (8, [])
