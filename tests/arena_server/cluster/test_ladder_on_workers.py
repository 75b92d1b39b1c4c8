import pytest

from tests.arena_server.cluster.test_workers import attempts, upload
from tests.arena_server.tournaments.verifying import verified
from tests.support.server import wait_until
from tests.support.uploads import only_in_tournaments

pytestmark = [pytest.mark.temporal, pytest.mark.timeout(400)]


def test_a_ladder_gives_a_workers_only_table_to_a_tournament(
    temporal, start_server, start_worker, tmp_path
):
    server, gate = start_server("--temporal", temporal.address), tmp_path / "gate"
    worker = start_worker(server, "process", "--tables", "1")
    team = upload(
        server, only_in_tournaments(f"while not os.path.exists('{gate}'): time.sleep(0.05)")
    )
    ladder = server.begin(team.bot, format="ladder", target=1, move_ms=300_000)
    wait_until(lambda: attempts(worker), 90)

    assert len(server.matches(server.begin("house/greedy", "house/random", target=1))) == 2
    assert server.organiser.tournament(ladder).matches_played == 0
    gate.touch()
    next(seen for seen in server.organiser.watch(ladder) if seen.matches_played)
    server.organiser.finish(ladder)
    server.organiser.wait(ladder)
    assert "gave way" in next(server.organiser.log(ladder))["discarded"][0]["cause"]
    assert verified(server, ladder, tmp_path).matches >= 2
