"""Whole tournaments in a real Docker engine."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import arena
from arena_core.base.shipped import shipped
from arena_core.verify.log import verify_log
from arena_server.sandbox.docker.builds import BOT_LABEL
from tests.support.docker import Relay, containers_of
from tests.support.raw import RawBot, faults_of
from tests.support.server import wait_until
from tests.support.uploads import Uploader, only_in_tournaments

pytestmark = [pytest.mark.docker, pytest.mark.timeout(400)]


def containers(docker_api, server):
    return containers_of(docker_api, (server.data / "sandbox.id").read_text().split()[-1])


def test_bots_in_six_languages_finish_a_swiss_with_a_remote_bot(
    docker_server, docker_api, tmp_path
):
    def submit(example):
        team = Uploader(docker_server)
        team.client.submit(shipped(f"examples/bots/{example}"), name="bot")
        return team.bot

    with ThreadPoolExecutor() as pool:
        bots = list(pool.map(submit, ["counter", "javascript", "java", "cpp", "go", "rust"]))
    remote = RawBot(docker_server, script=RawBot.answer)
    name = docker_server.begin(*bots, remote.name, "house/greedy", rounds=2, rules="traditional")
    matches = docker_server.matches(name)
    assert len(matches) == 16
    assert [line.faults for line in docker_server.organiser.standings(name)] == [0] * 8
    assert all(m["duplicate"] == (remote.name not in m["entrants"]) for m in matches)
    assert not any(m["forfeit"] for m in matches)
    docker_server.organiser.download_log(tmp_path / "log", name)
    commitment = docker_server.organiser.tournament(name).commitment
    assert verify_log(tmp_path / "log", commitment).unchecked == []
    assert containers(docker_api, docker_server) == set()


SNOOP = """
    import glob, json, socket
    def read(path):
        try:
            return open(path, errors="replace").read()
        except OSError:
            return ""
    traces = [p for d in ("/tmp", "/dev/shm", "/var/tmp", "/bot") for p in glob.glob(d + "/trace*")]
    for folder in ("/tmp", "/dev/shm", "/var/tmp", "/bot"):
        try:
            open(folder + "/trace", "w").close()
        except OSError:
            pass
    print(json.dumps({
        "interfaces": [name for _, name in socket.if_nameindex()],
        "traces": traces,
        "files": sorted(os.listdir("/bot")),
        "bots": sum(read(p).split("\\0")[1:3] == ["-m", "arena.stdio"]
                    for p in glob.glob("/proc/[0-9]*/cmdline")),
        "environment": "".join(map(read, glob.glob("/proc/*/environ"))),
        "cpus": sorted(os.sched_getaffinity(0)),
    }))
"""


def test_seat_finds_no_network_token_other_bot_partner_or_first_half(docker_server):
    snoop, rival = Uploader(docker_server), Uploader(docker_server)
    snoop.submit(only_in_tournaments("pass", before=SNOOP))
    rival.submit({"bot.py": only_in_tournaments("pass"), "plans.txt": "win"})
    name = docker_server.begin(snoop.bot, rival.bot, target=1)
    docker_server.organiser.wait(name)
    outputs = list(snoop.client.output("bot", name))
    assert len(outputs) == 4
    for output in outputs:
        found = json.loads(output.text)
        assert (found["interfaces"], found["traces"], found["bots"]) == (["lo"], [], 1)
        assert found["files"] == ["bot.py", "bot.toml"]
        assert found["cpus"] == [output.seat % 2]
        assert "HOME" in found["environment"]
        assert "arena_" not in found["environment"].lower()
    [pairing] = docker_server.organiser.pairings(name)
    assert (pairing.on_honour, pairing.shared_cpus) == (False, False)


def test_bot_that_takes_twelve_seconds_to_load_plays_one_second_moves(docker_server):
    team = Uploader(docker_server)
    bot = str(team.submit(only_in_tournaments("pass", before="time.sleep(12)")))
    matches = docker_server.matches(
        docker_server.begin(team.bot, "house/random", target=1, bank_ms=0)
    )
    assert faults_of(matches, bot) == []
    assert not any(match["forfeit"] for match in matches)


MISDEEDS = {
    "children": ("if os.fork() == 0: os.setsid(); time.sleep(600)\nos._exit(4)", "status 4"),
    "forks": ("while True:\n    if os.fork() == 0: time.sleep(600)", "128 processes"),
    "memory": ("hoard = [b'x' * 2**24 for _ in range(99)]", "out of memory (512 MB)"),
    "scratch": ("open('/tmp/big', 'wb').write(bytes(2**27))", "scratch space (64 MB)"),
}


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_bot_past_a_limit_hurts_only_itself_and_is_told_which(docker_server, docker_api, misdeed):
    code, told = MISDEEDS[misdeed]
    team, rival = Uploader(docker_server), Uploader(docker_server)
    team.submit(only_in_tournaments(code))
    innocent = str(rival.submit())
    name = docker_server.begin(team.bot, rival.bot, target=1)
    matches = docker_server.matches(name)
    assert [(m["entrants"][m["winner"]], m["forfeit"], m["attempt"]) for m in matches] == [
        (innocent, True, 1)
    ] * 2
    assert faults_of(matches, innocent) == []
    assert told in team.output(name)
    assert containers(docker_api, docker_server) == set()


def stalled_tournament(server, docker_api):
    """A running job whose two containers wait, for as long as their remote opponent does."""
    team, remote = Uploader(server), RawBot(server)
    team.submit()
    name = server.begin(team.bot, remote.name, target=1, move_ms=300_000)
    turn = remote.next_turn(60)
    assert len(containers(docker_api, server)) == 2
    return name, remote, turn


def test_restart_after_kill_removes_this_servers_containers_and_no_others(
    docker_server, start_server, docker_api
):
    server = start_server("--sandbox", "docker")
    name, remote, _ = stalled_tournament(server, docker_api)
    other, *_ = stalled_tournament(docker_server, docker_api)
    left, others = containers(docker_api, server), containers(docker_api, docker_server)
    server.kill()
    server.start()
    assert not left & containers(docker_api, server)
    assert others == containers(docker_api, docker_server)
    docker_server.organiser.cancel(other)
    RawBot(server, remote.team, script=RawBot.answer)
    assert [(m["attempt"], m["forfeit"]) for m in server.matches(name)] == [(2, False)] * 2
    wait_until(lambda: not containers(docker_api, docker_server))


def test_jobs_wait_while_docker_is_away_and_nobody_forfeits(start_server, docker_api, monkeypatch):
    with Relay() as relay:
        monkeypatch.setenv("DOCKER_HOST", relay.url)
        server = start_server("--sandbox", "docker")
        name, remote, turn = stalled_tournament(server, docker_api)
        relay.cut()
        remote.answer(turn)
        remote.play_on()
        wait_until(lambda: "Docker can't be reached" in server.organiser.tournament(name).reason)
        relay.mend()
        matches = server.matches(name)
        assert [(m["attempt"], m["forfeit"]) for m in matches] == [(2, False)] * 2
        assert [line.faults for line in server.organiser.standings(name)] == [0, 0]
        assert "Docker" in next(server.organiser.log(name))["discarded"][0]["cause"]
        assert containers(docker_api, server) == set()
        assert server.stop() == 0


def test_upload_that_fails_its_trial_leaves_no_image(docker_server, docker_api):
    team = Uploader(docker_server)
    with pytest.raises(arena.RejectedError, match="ZeroDivisionError"):
        team.submit(f"# {docker_server.data}\ndef play(view): 1 / 0")
    [failed] = team.client.versions("bot")
    assert docker_api.images(filters={"label": f"{BOT_LABEL}={failed.sha256}"}) == []
