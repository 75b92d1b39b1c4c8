"""A restore gives the ids of jobs and uploads out again, while workers still hold the old ones."""

import pytest

from arena.values import VersionState
from arena_server.backup import restore, take
from tests.support.server import wait_until
from tests.support.uploads import Uploader, gated

pytestmark = [pytest.mark.temporal, pytest.mark.timeout(400)]


def test_verdict_from_before_a_restore_is_not_given_to_another_upload(
    start_server, start_worker, temporal, tmp_path
):
    server = start_server("--temporal", temporal.address)
    old_worker, rival, team = start_worker(server), Uploader(server), Uploader(server)
    take(tmp_path / "backup", server.data, None)
    wait_until(lambda: not rival.client.hosting().refusal)
    rival.submit(gated(tmp_path / "rival", "def play(view): 1 / 0"), wait=False)
    wait_until(lambda: rival.client.versions("bot")[0].state is VersionState.BUILDING, 60)

    server.kill()
    server.data.rename(tmp_path / "lost")
    restore(tmp_path / "backup", server.data, None)
    server.start()
    start_worker(server)
    team.client = server.client(team.team.token)
    wait_until(lambda: not team.client.hosting().refusal)
    version = team.submit(gated(tmp_path / "team"), wait=False)
    (tmp_path / "rival").touch()
    wait_until(lambda: old_worker.log().count("is ready") == 2, 120)
    (tmp_path / "team").touch()
    *_, verdict = team.client.watch_version(str(version))
    assert verdict.state is VersionState.PASSED, verdict.detail
