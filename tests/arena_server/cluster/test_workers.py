"""Jobs and trials on workers, through a real Temporal."""

import base64
import json
import re
import signal
import urllib.request

import grpc
import pytest

import arena
from arena.v1 import workers_pb2 as pb
from arena.v1.workers_pb2_grpc import WorkerServiceStub
from arena_core.referee.record import Outcome
from arena_core.verify.log import verify_log
from arena_server.store.packing import pack
from tests.support.docker import containers_of
from tests.support.raw import RawBot
from tests.support.server import wait_until
from tests.support.uploads import FIRST, Uploader, gated, only_in_tournaments

pytestmark = [pytest.mark.temporal, pytest.mark.timeout(400)]

OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
UNHURRIED = only_in_tournaments("print('thinking'); time.sleep(0.1)")


def upload(server, source=UNHURRIED):
    team = Uploader(server)
    wait_until(lambda: team.client.hosting().runtimes)
    team.submit(source)
    return team


def attempts(worker):
    return len(re.findall("Playing job", worker.log()))


def backlog(temporal, server):
    identity = (server.data / "sandbox.id").read_text().split()[-1]
    described = temporal.ask("task-queue", "describe", "-t", f"scopone-arena-{identity}")
    queues = json.loads(described)["stats"]
    return sum(q["approximateBacklogCount"] for q in queues if q["taskQueueType"] == "activity")


def assert_complete(server, name, folder, matches):
    """Every planned match is there once, nobody was charged, and the log verifies."""
    played = server.matches(name)
    assert len({(m["round"], m["pairing"], m["board"], m["half"]) for m in played}) == matches
    assert not any(match["forfeit"] for match in played)
    assert {line.faults for line in server.organiser.standings(name)} == {0}
    server.organiser.download_log(folder / "log", name)
    report = verify_log(folder / "log", server.organiser.tournament(name).commitment)
    assert (report.matches, report.unchecked) == (matches, [])
    return next(server.organiser.log(name))


@pytest.mark.docker
@pytest.mark.postgres
def test_tournament_outlives_a_killed_worker_and_a_restarted_server(
    start_server, start_worker, temporal, postgres, docker_api, tmp_path
):
    server = start_server("--temporal", temporal.address, "--database", postgres.database())
    doomed, _ = start_worker(server, "docker"), start_worker(server, "docker")
    teams = [upload(server) for _ in range(4)]
    name = server.begin(*(team.bot for team in teams), rounds=2, target=1, bank_ms=60_000)
    identity = (tmp_path / "cache/worker-1/sandbox.id").read_text().split()[-1]
    left = wait_until(lambda: attempts(doomed) and containers_of(docker_api, identity), 60)
    doomed.process.kill()
    doomed.process.wait()

    joined = start_worker(server, "docker")
    assert not left & containers_of(docker_api, identity)
    wait_until(lambda: attempts(joined), 120)
    server.kill()
    server.start()

    header = assert_complete(server, name, tmp_path, 8)
    assert [gone["cause"] for gone in header["discarded"]] == ["its worker was lost"]
    assert "thinking" in teams[0].output(name)
    assert all(p["duplicate"] and not p["on_honour"] for p in header["pairings"])


def test_frozen_worker_cannot_store_beside_its_successor_and_temporal_learns_no_secret(
    start_server, start_worker, temporal, tmp_path
):
    server = start_server("--temporal", temporal.address)
    frozen = start_worker(server)
    team = upload(server)
    name = server.begin(team.bot, "house/random", target=1)
    wait_until(lambda: attempts(frozen))
    frozen.process.send_signal(signal.SIGSTOP)
    start_worker(server)
    before = server.matches(name)
    frozen.process.send_signal(signal.SIGCONT)
    wait_until(lambda: "no longer wanted" in frozen.log())
    assert_complete(server, name, tmp_path, 2)
    assert server.matches(name) == before
    assert {match["attempt"] for match in before} == {2}

    history = b""
    for workflow in json.loads(temporal.ask("workflow", "list")):
        history += temporal.ask("workflow", "show", "-w", workflow["execution"]["workflowId"])
    history += b"".join(map(base64.b64decode, re.findall(rb'"data":\s*"([^"]*)"', history)))
    assert b"job_id" in history
    tokens = [team.team.token, (server.data / "worker.token").read_text().strip()]
    for secret in [
        *tokens,
        before[0]["seed"],
        server.organiser.tournament(name).secret,
        "thinking",
    ]:
        assert secret.encode() not in history


def test_worker_shows_its_table_live_and_finishes_it_on_sigterm(
    start_server, start_worker, temporal, tmp_path
):
    server = start_server("--temporal", temporal.address, web=True)
    worker = start_worker(server)
    team = upload(server)
    with pytest.raises(arena.RejectedError, match="ZeroDivisionError"):
        Uploader(server).submit("def play(view): 1 / 0")
    name = server.begin(team.bot, "house/random", target=1)
    wait_until(lambda: attempts(worker))
    status = server.organiser.status()
    assert (len(status.workers), status.jobs_running) == (2, 1)
    with OPENER.open(
        f"{server.web.rstrip('/')}/tournaments/{name}/rounds/1/pairings/0/events", timeout=30
    ) as events:
        assert any(b'"card"' in line for line in events)

    worker.process.terminate()
    assert worker.process.wait(60) == 0
    assert assert_complete(server, name, tmp_path, 2)["discarded"] == []
    assert len(server.organiser.status().workers) == 1

    remote = RawBot(server, script=RawBot.answer)
    assert len(server.matches(server.begin(remote.name, "house/random", target=1))) == 2


def test_jobs_wait_for_temporal_and_for_a_worker_and_say_so(start_server, start_worker, temporal):
    server = start_server("--temporal", temporal.address)
    temporal.stop()
    name = server.begin("house/greedy", "house/random")
    wait_until(lambda: "Temporal" in server.organiser.tournament(name).reason, 60)
    temporal.start()
    wait_until(lambda: "no worker" in server.organiser.tournament(name).reason, 60)
    start_worker(server)
    assert len(server.matches(name)) == 2


def test_server_replays_what_comes_back_and_three_failures_hold_the_pairing(start_server, temporal):
    server = start_server("--temporal", temporal.address, web=True)
    name = server.begin("house/greedy", "house/random")
    wait_until(lambda: server.organiser.status().jobs_waiting)
    endpoint = server.client((server.data / "worker.token").read_text()).endpoint
    with endpoint.channel() as channel:
        stub, auth = WorkerServiceStub(channel), {"metadata": endpoint.metadata}

        def return_job(attempt):
            invented = pack(Outcome((11, 0), 0, False, (False, False), (True, True), ()))
            messages = [pb.ReturnJobRequest(job_id=1, attempt=attempt, outcome=invented)] * 2
            return stub.ReturnJob(iter([*messages, pb.ReturnJobRequest(last=True)]), **auth)

        def claim():
            return stub.ClaimJob(pb.ClaimJobRequest(job_id=1, retry=True), **auth)

        first = claim()
        with pytest.raises(grpc.RpcError, match="doesn't replay"):
            return_job(1)
        second = claim()
        assert not claim().HasField("job"), "its worker has only just been heard from"
        stub.FailJob(pb.FailJobRequest(job_id=1, attempt=2, cause="no Docker"), **auth)
        third = claim()
        assert len({each.job.matches[0].seed for each in (first, second, third)}) == 3
        assert not return_job(2).stored
        stub.FailJob(pb.FailJobRequest(job_id=1, attempt=3, cause="no Docker"), **auth)
        assert not claim().HasField("job")
    assert server.organiser.pairings(name)[0].state == "held"
    with OPENER.open(f"{server.web}/metrics") as metrics:
        assert b"arena_job_failures_total 3.0" in metrics.read()
    assert server.organiser.tournament(name).matches_played == 0


def test_trial_goes_ahead_of_waiting_jobs_but_a_team_has_one_in_the_queue(
    start_server, start_worker, temporal, tmp_path
):
    server = start_server("--temporal", temporal.address)
    worker = start_worker(server)
    eager, other = upload(server, FIRST), Uploader(server)

    eager.submit(gated(tmp_path / "gate"), wait=False)
    wait_until(lambda: worker.log().count("Trying upload") == 2)
    held_back = eager.submit(f"{FIRST}# again", wait=False)
    name = server.begin("house/greedy", "house/random", boards=40, target=1)
    jobs = wait_until(lambda: server.organiser.status().jobs_waiting)
    wait_until(lambda: backlog(temporal, server) == jobs, 60)
    urgent = other.submit(f"{FIRST}# other", wait=False)
    wait_until(lambda: backlog(temporal, server) == jobs + 1, 60)
    (tmp_path / "gate").touch()
    server.organiser.wait(name)
    wait_until(lambda: held_back.sha256[:12] in worker.log())
    assert urgent.sha256[:12] in re.findall("(?:Trying upload|Playing job) .*", worker.log())[2]


def test_worker_follows_a_server_that_has_moved_and_stops_when_its_token_is_replaced(
    start_server, start_worker, temporal, tmp_path
):
    server = start_server("--temporal", temporal.address)
    worker = start_worker(server)
    server.stop()
    server.data = server.data.rename(tmp_path / "moved")
    server.start()
    name = server.begin("house/greedy", "house/random")
    wait_until(lambda: server.organiser.tournament(name).matches_played, 60)

    server.stop()
    (server.data / "worker.token").unlink()
    server.start()
    assert worker.process.wait(60) == 1
    assert "Copy worker.token" in worker.log()


def test_worker_names_a_wrong_namespace_and_drops_its_table_without_a_traceback(
    start_server, start_worker, temporal
):
    server = start_server("--temporal", temporal.address)
    astray = start_worker(server, "process", "--temporal", f"{temporal.address}/nowhere")
    [seen] = wait_until(lambda: server.organiser.status().workers[1:])
    assert "nowhere is not found" in seen.trouble
    busy = start_worker(server)
    server.begin("house/greedy", "house/random", fixed_pace=True, move_ms=10_000)
    wait_until(lambda: attempts(busy))
    for worker in (astray, busy):
        worker.close()
        assert "Traceback" not in worker.log()


def test_teams_that_upload_in_turn_cannot_stop_a_tournament(
    start_server, start_worker, temporal, tmp_path
):
    server = start_server("--temporal", temporal.address)
    worker = start_worker(server)
    teams = [upload(server, FIRST), Uploader(server)]
    teams[0].submit(gated(tmp_path / "gate"), wait=False)
    wait_until(lambda: worker.log().count("Trying upload") == 2)
    name = server.begin("house/greedy", "house/random", boards=40, target=1)
    jobs = wait_until(lambda: server.organiser.status().jobs_waiting)
    wait_until(lambda: backlog(temporal, server) == jobs, 60)
    for number, team in enumerate(teams * 2):
        team.submit(f"{FIRST}# {number}", wait=False)
    wait_until(lambda: backlog(temporal, server) == jobs + 1, 60)
    (tmp_path / "gate").touch()
    server.organiser.wait(name)
    wait_until(lambda: not server.organiser.status().trials)
    before_any_job = worker.log().partition("Playing job")[0]
    assert before_any_job.count("Trying upload") == 3


@pytest.mark.parametrize("on_a_worker", [False, True])
def test_failed_start_forfeits_the_pairings_later_jobs_without_a_new_try(
    start_server, start_worker, temporal, tmp_path, on_a_worker
):
    if on_a_worker:
        start_worker(server := start_server("--temporal", temporal.address))
    else:
        server = start_server("--sandbox", "process", "--tables", 1)
    broken = tmp_path / "broken"
    check = f"assert not os.path.exists({str(broken)!r})"
    team = upload(server, only_in_tournaments("pass", before=check))
    broken.touch()
    name = server.begin(team.bot, "house/random", boards=15)
    assert [(m["forfeit"], m["deals"]) for m in server.matches(name)] == [(True, [])] * 30
    tried = [each for each in team.client.output("bot", name) if "AssertionError" in each.text]
    assert len(tried) == 2, "one try at each of its two seats, in the first of three jobs"


def test_a_trial_keeps_its_conditions_across_a_restart_and_on_a_worker(
    start_server, start_worker, temporal, tmp_path
):
    server = start_server("--temporal", temporal.address)
    start_worker(server)
    server.organiser.create_tournament("cup", rules="traditional", target=1, move_ms=900)
    team, gate = Uploader(server), tmp_path / "gate"
    version = team.submit(gated(gate), tournament="cup", bank_ms=70, wait=False)
    server.kill()
    server.start()
    gate.touch()
    *_, last = team.client.watch_version(str(version))
    assert last.state == "passed"
    assert "traditional" in last.detail and "900 ms a move, a bank of 70 ms" in last.detail


def test_under_the_cpu_clock_a_worker_plays_two_jobs_for_each_of_its_tables(
    start_server, start_worker, temporal, tmp_path
):
    server, gate = start_server("--temporal", temporal.address), tmp_path / "gate"
    worker = start_worker(server, "process", "--tables", "1")
    source = only_in_tournaments(f"while not os.path.exists({str(gate)!r}): time.sleep(0.05)")
    bots = [upload(server, source).bot for _ in range(2)]
    names = [
        server.begin(bot, "house/random", target=1, clock="cpu", bank_ms=60_000) for bot in bots
    ]
    wait_until(lambda: attempts(worker) == 2)
    gate.touch()
    for name in names:
        assert_complete(server, name, tmp_path, 2)
