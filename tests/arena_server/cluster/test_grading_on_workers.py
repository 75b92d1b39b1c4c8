import pytest

from tests.arena_server.cluster.test_workers import attempts, upload
from tests.arena_server.tournaments.verifying import verified
from tests.support.uploads import FIRST

pytestmark = [pytest.mark.temporal, pytest.mark.timeout(400)]


def test_a_worker_gives_every_team_the_same_deals(temporal, start_server, start_worker, tmp_path):
    server = start_server("--temporal", temporal.address)
    worker = start_worker(server, "process")
    teams = [upload(server, FIRST).team.name for _ in range(2)]
    name = server.organiser.start_grading("house/greedy", boards=1, target=1, move_ms=60_000).name

    assert len({match["seed"] for match in server.matches(name)}) == 1
    assert attempts(worker) == 2
    assert {each.team for each in server.organiser.grades(name) if each.overall} == set(teams)
    assert verified(server, name, tmp_path).matches == 4
