"""Work that is under way, or arrives, while Temporal or the workers are away."""

import json

import pytest

from tests.arena_server.cluster.test_workers import assert_complete, attempts, upload
from tests.support.cluster import free_port
from tests.support.server import wait_until
from tests.support.uploads import FIRST, Uploader, only_in_tournaments

pytestmark = [pytest.mark.temporal, pytest.mark.timeout(400)]


def first_activity(temporal, server):
    """Job 1's, as Temporal describes it; None once it has ended."""
    identity = (server.data / "sandbox.id").read_text().split()[-1]
    found = temporal.ask("workflow", "describe", "-w", f"scopone-arena-{identity}-job-1")
    return next(iter(json.loads(found).get("pendingActivities", [])), None)


def move(temporal, port):
    temporal.stop()
    temporal.port, temporal.address = port, f"127.0.0.1:{port}"
    temporal.start()


def test_an_outage_of_temporal_costs_only_the_job_whose_worker_is_lost(
    start_server, start_worker, temporal, tmp_path
):
    server, gate = start_server("--temporal", temporal.address), tmp_path / "gate"
    healthy = start_worker(server)
    wait = f"while not os.path.exists({str(gate)!r}): time.sleep(0.1)"
    bot = upload(server, only_in_tournaments(wait)).bot
    kept = server.begin(bot, "house/random", target=1, bank_ms=300_000)
    wait_until(lambda: attempts(healthy), 60)
    doomed = start_worker(server)
    lost = server.begin(bot, "house/random", target=1, bank_ms=300_000)
    wait_until(lambda: attempts(doomed), 60)

    # Were it only stopped, a heartbeat might reach it on its return before it looked at the time.
    port = temporal.port
    try:
        move(temporal, free_port())
        doomed.process.kill()
        wait_until(lambda: first_activity(temporal, server)["attempt"] > 1, 90)
    finally:
        move(temporal, port)
    spare = start_worker(server, "process", "--tables", 2)
    wait_until(lambda: attempts(spare), 90)
    wait_until(lambda: attempts(spare) > 1 or not first_activity(temporal, server), 90)
    gate.touch()

    assert assert_complete(server, kept, tmp_path, 2)["discarded"] == []
    discarded = assert_complete(server, lost, tmp_path, 2)["discarded"]
    assert [each["cause"] for each in discarded] == ["its worker was lost"]


def test_an_upload_waits_for_a_worker_and_says_so(start_server, start_worker, temporal):
    server = start_server("--temporal", temporal.address)
    team, other = Uploader(server), Uploader(server)
    updates = team.client.watch_version(str(team.submit(wait=False)))
    manifest = 'runtime = "cobol"\nrun = "cobol bot.py"'
    unknown = other.submit({"bot.py": FIRST, "bot.toml": manifest}, wait=False)
    waiting = next(updates)
    assert waiting.state == "queued" and "no worker is running" in waiting.detail

    start_worker(server)
    assert list(updates)[-1].state == "passed"
    *_, refused = other.client.watch_version(str(unknown))
    assert refused.state == "failed" and "cobol" in refused.detail
