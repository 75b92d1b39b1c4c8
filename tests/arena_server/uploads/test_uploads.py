"""Submitting, validating and choosing versions, with bots run as plain processes."""

import hashlib
import io
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import grpc
import pytest

import arena
from arena.v1 import bots_pb2, bots_pb2_grpc
from arena_cli import main
from tests.support.raw import RawBot
from tests.support.server import unique, wait_until
from tests.support.uploads import FIRST, LAST, Uploader, gated

BROKEN = "def play(view):\n    return 1 / 0\n"


def test_upload_is_built_tried_and_stored_under_its_hash(process_server, tmp_path):
    team, stages = Uploader(process_server), []

    def on_change(version):
        stages.append(version.state)
        if version.state == "building":
            (tmp_path / "gate").touch()

    version = team.submit(gated(tmp_path / "gate"), on_change=on_change)
    assert stages[-3:] == ["building", "trying", "passed"]
    assert (str(version), version.current) == (f"{team.bot}@1", True)
    assert team.client.download_version("bot@1", tmp_path / "got.tar.gz") == version
    assert hashlib.sha256((tmp_path / "got.tar.gz").read_bytes()).hexdigest() == version.sha256
    with tarfile.open(tmp_path / "got.tar.gz") as bundle:
        assert bundle.extractfile("bot.py").read().decode() == FIRST
    [bot] = team.client.bots(team.team.name)
    assert (bot.kind, bot.version, bot.online) == ("hosted", 1, True)


def test_failed_upload_never_replaces_a_working_one_and_a_team_can_go_back(process_server):
    team = Uploader(process_server)

    def current():
        return [version.number for version in team.client.versions("bot") if version.current]

    team.submit(FIRST)
    assert team.submit(LAST).number == team.submit(LAST).number == 2
    with pytest.raises(arena.RejectedError, match=r"(?s)line 2, in play.*ZeroDivisionError"):
        team.submit(BROKEN)
    assert current() == [2]
    with pytest.raises(arena.RefusedError, match="has not passed"):
        team.client.use_version("bot@3")
    team.client.use_version("bot@1")
    assert current() == [1]
    assert (team.submit(LAST).number, current()) == (2, [2])
    with pytest.raises(arena.NotFoundError, match="its latest is 3"):
        team.client.use_version("bot@4")

    other = Uploader(process_server).client
    for call in (
        lambda: other.versions(team.bot),
        lambda: other.use_version(f"{team.bot}@2"),
        lambda: other.download_version(team.bot, "never"),
        lambda: next(other.watch_version(team.bot)),
        lambda: next(other.output(team.bot, "cup")),
        lambda: other.submit(__file__, name=team.bot),
    ):
        with pytest.raises(arena.NotAllowedError):
            call()


def test_each_failed_trial_says_what_to_mend(process_server):
    def shell(run, build=None):
        toml = f"runtime = 'executable'\nrun = '''{run}'''\n"
        return {"bot.toml": toml + (f"build = '{build}'" if build else ""), "data": "x"}

    ready = "echo '{\"ready\": {}}' "
    arm_mac = bytes.fromhex("cffaedfe0c00000100000000") + b"\x02" + bytes(4000)
    cases = [
        (shell("true", "echo main.c:3: error: expected a brace; false"), "main.c:3: error"),
        ({"bot.py": "import nonesuch\n" + FIRST}, "No module named 'nonesuch'"),
        ({"bot.py": "def play(view):\n    return next(iter(view.unseen))"}, "not in the hand"),
        (shell(f"{ready}; read turn; echo giving up; exit 3"), "status 3"),
        (shell(f"{ready}; sleep 60"), "no reply in 6 s: is stdout flushed?"),
        ({"bot.py": "def move(view): pass"}, "define a function `play(view)`"),
        ({"bot": arm_mac}, "this binary is for macOS on Arm"),
    ]

    def diagnosis(files):
        with pytest.raises(arena.RejectedError) as rejected:
            Uploader(process_server).submit(files)
        return str(rejected.value)

    with ThreadPoolExecutor(len(cases)) as pool:
        for (_, expected), said in zip(
            cases, pool.map(diagnosis, [c[0] for c in cases]), strict=True
        ):
            assert expected in said


def test_version_is_frozen_when_entries_close_and_one_on_trial_then_still_counts(
    process_server, tmp_path
):
    early, late, doomed = (Uploader(process_server) for _ in range(3))
    early.submit(FIRST)
    late.submit(FIRST)
    in_time = early.submit(gated(tmp_path / "gate", LAST), wait=False)
    doomed.submit(gated(tmp_path / "gate", BROKEN), wait=False)
    name = process_server.begin(early.bot, late.bot, doomed.bot, target=1, hosted_only=True)
    late.submit(LAST)
    waiting = wait_until(lambda: (t := process_server.organiser.tournament(name)).reason and t)
    assert (waiting.round, "trial" in waiting.reason) == (0, True)

    (tmp_path / "gate").touch()
    matches = process_server.matches(name)
    assert set(matches[0]["entrants"]) == {f"{early.bot}@2", f"{late.bot}@1"}
    details = process_server.organiser.details(name)
    assert in_time.sha256 in {entrant.sha256 for entrant in details.entrants}
    assert [(act.kind, act.subject) for act in details.acts] == [("withdraw", doomed.bot)]
    assert f"{early.bot}@2" in {rating.bot for rating in process_server.organiser.ratings()}
    with pytest.raises(arena.RefusedError, match="none of its uploads has passed"):
        process_server.begin(doomed.bot, "house/random")


def test_upload_after_the_closing_time_does_not_count(process_server):
    team, name = Uploader(process_server), unique("cup")
    team.submit(FIRST)
    closes_at = datetime.now(UTC) + timedelta(seconds=0.3)
    process_server.organiser.create_tournament(name, closes_at=closes_at)
    process_server.organiser.enter(name, team.bot)
    wait_until(lambda: process_server.organiser.details(name).entrants[0].sha256)
    team.submit(LAST)
    assert process_server.organiser.details(name).entrants[0].bot == f"{team.bot}@1"


def test_connection_under_a_hosted_name_is_told_that_the_upload_plays(process_server):
    team = Uploader(process_server)
    team.submit()
    assert f"{team.bot}@1 plays" in RawBot(process_server, team.team).all("welcome")[0].note


def send_by_hand(server, team, data, **stated):
    whole = {"file_name": "bot.zip", "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    request = bots_pb2.SubmitBotRequest(bot="bot", data=data, **whole | stated)
    with team.client.endpoint.channel() as channel:
        submit = bots_pb2_grpc.BotServiceStub(channel).SubmitBot
        return submit(iter([request]), metadata=team.client.endpoint.metadata)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def test_server_packs_whatever_it_is_sent_and_trusts_none_of_it(process_server):
    team = Uploader(process_server)
    good = zipped({"mine/bot.py": FIRST, "__MACOSX/._bot.py": "junk"})
    for data, stated, code, said in [
        (good, {"size": len(good) + 1}, "INVALID_ARGUMENT", "stopped at"),
        (good, {"size": 5}, "INVALID_ARGUMENT", "longer than"),
        (good, {"sha256": "0" * 64}, "INVALID_ARGUMENT", "SHA-256"),
        (good, {"size": 2**21}, "RESOURCE_EXHAUSTED", "upload_mb"),
        (zipped({"../bot.py": FIRST}), {}, "INVALID_ARGUMENT", "../bot.py"),
        (zipped({"bot.toml": "runtime='pyton'\nrun='x'"}), {}, "FAILED_PRECONDITION", "python"),
    ]:
        with pytest.raises(grpc.RpcError) as refused:
            send_by_hand(process_server, team, data, **stated)
        assert (refused.value.code().name, said in refused.value.details()) == (code, True)
    assert team.client.bots(team.team.name) == []
    assert send_by_hand(process_server, team, good).version.sha256 == team.submit(FIRST).sha256
    assert not list((process_server.data / "bundles/incoming").iterdir())


def test_uploads_are_refused_without_a_sandbox_and_auto_never_falls_back(
    server, start_server, monkeypatch, tmp_path
):
    with pytest.raises(arena.RefusedError, match="--sandbox docker"):
        Uploader(server).submit()
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    with pytest.raises(arena.RefusedError, match=r"uploads are refused.*Docker"):
        Uploader(start_server("--sandbox", "auto")).submit()


def test_commands_show_progress_versions_and_what_was_left_out(process_server, tmp_path, capsys):
    def arena_command(*words):
        access = ["--server", process_server.address, "--token", team.team.token]
        assert main([*access, *map(str, words)]) == 0
        return capsys.readouterr().out

    team = Uploader(process_server)
    (tmp_path / "mine/.git").mkdir(parents=True)
    (tmp_path / "mine/.git/HEAD").write_text("x")
    (tmp_path / "mine/bot.py").write_text("print('\\x1b[2Jhello')\n" + FIRST)
    said = arena_command("submit", tmp_path / "mine", "--name", "bot")
    assert "left out: .git" in said
    assert f"{team.bot}@1 has passed" in said
    assert "current" in arena_command("bot", "versions", "bot")
    team.submit(LAST)
    assert "@1" in arena_command("bot", "use", "bot@1")
    download = "bot", "download", "bot", "-o", tmp_path / "got.tar.gz"
    assert "@2, the latest upload" in arena_command(*download)
    assert "@1, the current version" in arena_command(*download, "--current")
    arena_command("bot", "download", "bot@1", "-o", tmp_path / "got.tar.gz")
    assert tarfile.is_tarfile(tmp_path / "got.tar.gz")
    name = process_server.begin(team.bot, "house/random", target=1)
    process_server.organiser.wait(name)
    assert "\\x1b[2Jhello" in arena_command("bot", "output", "bot", name)
    assert team.client.versions("bot")[0].sha256[:12] in arena_command("tournament", "show", name)


def test_failed_trial_discards_its_build_unless_a_passed_version_has_it(process_server, tmp_path):
    team, builds = Uploader(process_server), process_server.data / "processes/builds"
    moody = f"import os\nassert not os.path.exists({str(tmp_path / 'sulk')!r})\n{FIRST}"
    passed = team.submit(moody)
    (tmp_path / "sulk").touch()
    twin = Uploader(process_server)
    for source in (moody, f"{moody}# changed\n"):
        with pytest.raises(arena.RejectedError):
            twin.submit(source)
    same, changed = sorted(twin.client.versions("bot"), key=lambda version: version.number)
    assert same.sha256 == passed.sha256
    assert (builds / same.sha256).exists()
    assert not (builds / changed.sha256).exists()
