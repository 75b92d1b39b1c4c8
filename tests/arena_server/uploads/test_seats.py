"""What becomes of a hosted bot that misbehaves. Every sandbox passes the same suite."""

import pytest

import arena
from arena_core.verify.log import verify_log
from tests.support.raw import RawBot, faults_of
from tests.support.server import wait_until
from tests.support.uploads import Uploader, only_in_tournaments


@pytest.fixture(params=["process_server", pytest.param("docker_server", marks=pytest.mark.docker)])
def host(request):
    return request.getfixturevalue(request.param)


def play(server, source, **settings):
    """The team, its bot's name in the log, the tournament and its matches."""
    team = Uploader(server)
    bot = str(team.submit(source))
    name = server.begin(team.bot, "house/random", target=1, **settings)
    matches = server.matches(name)
    assert faults_of(matches, "house/random") == []
    assert {match["attempt"] for match in matches} == {1}
    return team, bot, name, matches


def test_duplicate_boards_get_new_processes_and_none_of_the_servers_environment(host, tmp_path):
    source = only_in_tournaments(
        "print(life, view.seat, 'SERVER_SECRET' in os.environ)", before="life = os.urandom(8).hex()"
    )
    team, bot, name, matches = play(host, source, boards=2)
    lives = {tuple(line.split()) for line in team.output(name).splitlines()}
    assert sorted(life[1:] for life in lives) == [(seat, "False") for seat in "0123"]
    assert len({life[0] for life in lives}) == 4
    assert len({match["seed"] for match in matches}) == 2
    assert faults_of(matches, bot) == []
    [pairing] = host.organiser.pairings(name)
    assert (pairing.duplicate, pairing.on_honour) == (True, "process" in host.flags)
    host.organiser.download_log(tmp_path / "log", name)
    assert verify_log(tmp_path / "log").matches == 4


def test_crashed_bot_forfeits_that_match_and_is_started_again_for_the_next(host):
    source = only_in_tournaments(
        "if view.seat == 0 and len(view.hand) == 5: os._exit(3)",
        before="print('started', flush=True)",
    )
    team, bot, name, matches = play(host, source, boards=2)
    assert faults_of(matches, bot) == ["crash"] * 6
    assert [m["forfeit"] for m in matches] == [m["seats"][0] == bot for m in matches]
    assert team.output(name).count("started") == 5
    assert "status 3" in team.output(name)


def test_frozen_bot_times_out_then_is_absent_and_its_team_is_told(host):
    source = only_in_tournaments("if view.seat == 0: time.sleep(600)")
    team, bot, name, matches = play(host, source, move_ms=700, bank_ms=0)
    assert faults_of(matches, bot) == ["timeout", "absent"]
    assert [m["forfeit"] for m in matches] == [m["seats"][0] == bot for m in matches]
    assert "it froze" in team.output(name)


def test_floods_of_output_neither_block_the_bot_nor_grow_the_server(host):
    def resident_mb():
        with open(f"/proc/{host.process.pid}/statm") as statm:  # noqa: PTH123
            return int(statm.read().split()[1]) * 4096 / 2**20

    source = """if True:
        import json, sys
        print("a banner", '{"ready": {}}', sep="\\n", flush=True)
        for line in sys.stdin:
            if turn := json.loads(line).get("turn"):
                if turn["view"]["rules"]["target"] == 1:
                    sys.stderr.write("e" * 2**20)
                    print("x" * 2**22)
                reply = {"id": turn["id"], **turn["view"]["legal"][0]}
                print(json.dumps({"reply": reply}), flush=True)
    """
    before_mb = resident_mb()
    team, bot, name, matches = play(host, source)
    assert faults_of(matches, bot) == []
    assert resident_mb() - before_mb < 60, "180 MB or more were written"
    outputs = list(team.client.output("bot", name))
    assert all("a banner" in each.text and len(each.text) < 2**19 + 100 for each in outputs)
    assert len(outputs) == 4


def test_output_stays_secret_until_the_pairing_has_ended(process_server):
    def all_but_the_second_job(bot, turn):
        held.append(turn) if turn.match_id.split("-")[3] == "5" else bot.answer(turn)

    team, held = Uploader(process_server), []
    team.submit(only_in_tournaments("print(view.hand)"))
    remote = RawBot(process_server, capacity=2, script=all_but_the_second_job)
    name = process_server.begin(team.bot, remote.name, target=1, boards=6, move_ms=60_000)
    wait_until(lambda: held and process_server.organiser.tournament(name).matches_played == 10)
    assert team.output(name) == ""
    remote.play_on()
    remote.answer(held[0])
    assert not any(match["duplicate"] for match in process_server.matches(name))
    assert len(list(process_server.organiser.output(team.bot, name))) == 8


def test_bot_that_can_no_longer_start_forfeits_its_matches_at_once(process_server, tmp_path):
    team, broken = Uploader(process_server), tmp_path / "broken"
    team.submit(only_in_tournaments("pass", before=f"assert not os.path.exists({str(broken)!r})"))
    broken.touch()
    name = process_server.begin(team.bot, "house/random", boards=5)
    assert [(m["forfeit"], m["deals"]) for m in process_server.matches(name)] == [(True, [])] * 10
    assert team.output(name).count("AssertionError") <= 2
    assert "it didn't start" in team.output(name)


def test_python_bot_that_exits_without_playing_is_asked_for_its_play_function(host):
    with pytest.raises(arena.RejectedError, match=r"status 0\. Does it define a function"):
        Uploader(host).submit("print('hello')")
