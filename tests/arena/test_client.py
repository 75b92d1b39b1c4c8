import queue
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import arena
from scopone import Rules
from tests.support.server import unique

HOUSE = ("house/greedy", "house/random")


@pytest.fixture(scope="module")
def finished(server):
    return server.organiser.wait(server.begin(*HOUSE, boards=2)).name


def test_fields_change_the_settings_that_are_given(server):
    base = arena.Settings(boards=2, move_ms=50)
    created = server.organiser.create_tournament(
        unique("cup"), base, boards=3, rules="traditional", target=21, format="round-robin"
    )
    assert created.settings == arena.Settings(
        format=arena.Format.ROUND_ROBIN,
        boards=3,
        move_ms=50,
        rules=Rules.named("traditional", target=21),
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"bords": 1}, '"boards"'), ({"boards": -1}, "boards"), ({"rules": "x"}, "traditional")],
)
def test_a_bad_setting_is_the_sdks_own_error(server, fields, cause):
    with pytest.raises(arena.InvalidError, match=cause):
        server.organiser.create_tournament(unique("cup"), **fields)


def test_the_servers_refusals_arrive_as_their_own_kinds(server):
    team = server.add_team()
    with pytest.raises(arena.AlreadyExistsError):
        server.organiser.add_team(team.name)
    with pytest.raises(arena.NotAllowedError):
        server.client(team.token).add_team(unique("team"))
    with pytest.raises(arena.NotFoundError):
        server.client().wait("no such cup")
    assert server.client().caller().role is arena.Role.SPECTATOR


def test_a_server_that_never_answers_runs_into_the_deadline():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with (
            arena.Client(address, timeout_s=0.1) as client,
            pytest.raises(arena.TooSlowError, match=f"{address} didn't answer"),
        ):
            client.teams()


def test_the_list_of_tournaments_goes_past_one_page(server):
    names = [server.organiser.create_tournament(unique("cup")).name for _ in range(101)]
    listed = [tournament.name for tournament in server.organiser.tournaments()]
    assert [name for name in listed if name in names] == names[::-1]


def test_watching_rides_out_a_server_restart(start_server):
    server, outages = start_server(), queue.SimpleQueue()
    server.organiser.create_tournament("cup", boards=1)
    server.organiser.enter("cup", *HOUSE)
    updates = server.client().watch("cup", on_outage=outages.put)
    assert next(updates).state is arena.TournamentState.OPEN
    with ThreadPoolExecutor(1) as pool:
        rest = pool.submit(list, updates)
        server.kill()
        assert server.address in str(outages.get(timeout=30))
        server.start()
        server.client(server.organiser_token).start("cup")
        assert rest.result(30)[-1].state is arena.TournamentState.FINISHED
    assert outages.empty()


def test_a_log_is_read_line_by_line(server, finished):
    assert [line["type"] for line in server.client().log(finished)] == [
        "tournament",
        *["match"] * 4,
    ]


def test_a_download_reports_its_progress(server, finished, tmp_path):
    seen = []
    saved = server.client().download_log(
        tmp_path / "log.jsonl", finished, on_progress=lambda *counts: seen.append(counts)
    )
    assert (saved, seen[-1]) == (4, (4, 4))


def test_an_interrupted_download_leaves_the_old_file_and_nothing_else(server, finished, tmp_path):
    def interrupt(*counts):
        raise KeyboardInterrupt

    path = tmp_path / "log.jsonl"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        server.client().download_log(path, finished, on_progress=interrupt)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
