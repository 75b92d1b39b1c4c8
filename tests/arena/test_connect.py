"""`arena.connect` against a real server."""

import itertools
import signal
import socket
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import arena
from tests.support.paths import ROOT
from tests.support.server import wait_until

EXAMPLES = ROOT / "examples" / "bots"


def first(view):
    return view.legal[0]


def faults(matches):
    plays = (play for match in matches for deal in match["deals"] for play in deal["plays"])
    return [play["fault"] for play in plays if play["fault"]]


@pytest.fixture
def join():
    """Connects a bot on a thread, and waits for its welcome."""
    stop = threading.Event()

    def join(server, bot, team=None, **options):
        team, status = team or server.add_team(), []
        options |= {"server": server.address, "token": team.token, "on_status": status.append}
        ended = threads.submit(arena.connect, bot, name="x", stop=stop, **options)
        wait_until(lambda: status or ended.done())
        assert status, ended.exception()
        assert status[0] == f"connected as {team.name}/x to {server.address}"
        return SimpleNamespace(name=f"{team.name}/x", team=team, status=status, ended=ended)

    with ThreadPoolExecutor(4) as threads:
        yield join
        stop.set()


@pytest.mark.parametrize("capacity", [1, 4])
@pytest.mark.parametrize("error", [ValueError, SystemExit])
def test_an_exception_costs_one_fault_and_the_bot_plays_on(server, join, capsys, capacity, error):
    turns = itertools.count()

    def play(view):
        if next(turns) == 3:
            raise error("oops")
        return view.legal[0].card

    bot = join(server, play, capacity=capacity)
    assert faults(server.matches(server.begin(bot.name, "house/random"))) == ["crash"]
    assert 'raise error("oops")' in capsys.readouterr().err
    assert any("(crash)" in line and "oops" in line for line in bot.status)
    assert not bot.ended.done()


def test_a_batch_bot_gets_several_views_at_once(server, join):
    sizes = []

    def play_batch(views):
        sizes.append(len(views))
        return [view.legal[-1] for view in views]

    bot = join(server, play_batch, batch=True, capacity=4)
    assert faults(server.matches(server.begin(bot.name, "house/random", boards=4))) == []
    assert 1 < max(sizes) <= 4


def test_turns_up_to_the_capacity_are_worked_on_at_once(server, join):
    turns, barrier, clocks = itertools.count(), threading.Barrier(4), []

    def play(view):
        if next(turns) < 4:
            clocks.append(view.clock)
            barrier.wait(5)
        return first(view)

    bot = join(server, play, capacity=4)
    cup = server.begin(bot.name, "house/random", boards=4, move_ms=7000, bank_ms=300)
    assert faults(server.matches(cup)) == []
    assert clocks == [(7000, 300)] * 4


@pytest.mark.parametrize("capacity", [1, 8])
def test_each_seat_of_each_match_has_an_instance_that_hears_its_results(server, join, capacity):
    alive, finished = weakref.WeakSet(), {}

    class Bot:
        def __init__(self):
            alive.add(self)
            self.seats, self.deals, self.faults = [], [], []

        def play(self, view):
            self.seats.append(view.seat)
            return None if len(self.seats) == 2 else first(view)

        def deal_ended(self, result):
            self.deals.append(result)

        def faulted(self, fault):
            self.faults.append((fault.kind, fault.count))

        def match_ended(self, result):
            finished[result.match_id, result.seat] = vars(self) | {"result": result}

    bot = join(server, Bot, capacity=capacity)
    matches = server.matches(server.begin(bot.name, "house/random", boards=2))
    wait_until(lambda: len(finished) == 8)
    for match in matches:
        for seat in (seat for seat, name in enumerate(match["seats"]) if name == bot.name):
            own = finished[match["id"], seat]
            assert own["seats"] == [seat] * 9 * len(match["deals"])
            assert own["faults"] == [("crash", 1)]
            assert list(own["result"].score) == match["score"]
            assert own["result"].won == (match["winner"] == seat % 2)
            for heard, deal in zip(own["deals"], match["deals"], strict=True):
                assert list(heard.points) == [side.total for side in heard.tally] == deal["points"]
                assert [str(p.card) for p in heard.plays] == [p["card"] for p in deal["plays"]]
    wait_until(lambda: not alive)


def test_bots_find_a_restarted_server_and_finish_the_tournament(start_server, join):
    server, playing, restarted = start_server(), threading.Event(), threading.Event()

    def play(view):
        playing.set()
        restarted.wait(30)
        return first(view)

    bots = [
        join(server, play),
        join(server, play, capacity=4),
        join(server, lambda views: map(play, views), batch=True, capacity=4),
    ]
    cup = server.begin(*(bot.name for bot in bots), "house/random", move_ms=30_000)
    assert playing.wait(30)
    server.kill()
    server.start()
    restarted.set()
    server.organiser = server.client(server.organiser_token)
    matches = server.matches(cup)
    assert len(matches) == 4
    assert faults(matches) == []
    assert not any(match["forfeit"] for match in matches)
    for bot in bots:
        assert [line.split()[1] for line in bot.status] == ["as", "lost,", "as"]


@pytest.mark.parametrize("options", [{}, {"capacity": 4}, {"batch": True}], ids=str)
def test_a_second_connection_replaces_the_first_which_raises(server, join, options):
    old = join(server, first, **options)
    new = join(server, first, old.team)
    with pytest.raises(arena.ReplacedError, match="newer connection"):
        old.ended.result(10)
    assert faults(server.matches(server.begin(new.name, "house/random"))) == []


def test_a_rotated_token_ends_the_bot(server, join):
    bot = join(server, first)
    server.organiser.rotate_token(bot.team.name)
    with pytest.raises(arena.TokenError):
        bot.ended.result(10)


def test_a_wrong_token_raises_at_once(server):
    with pytest.raises(arena.TokenError):
        arena.connect(first, name="x", server=server.address, token="wrong")


def test_a_server_that_is_down_from_the_start_raises_at_once():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(arena.UnavailableError, match=address):
            arena.connect(first, name="x", server=address, token="t")


@pytest.mark.parametrize("bad", [{"name": "a@b"}, {"name": 3}, {"capacity": 0}, {"capacity": "2"}])
def test_a_bad_name_or_capacity_is_refused(server, bad):
    token = server.add_team().token
    with pytest.raises(arena.InvalidError, match=next(iter(bad))):
        arena.connect(first, server=server.address, token=token, **{"name": "x"} | bad)


def test_stop_ends_the_connection_and_its_threads(server):
    team, stop, before = server.add_team(), threading.Event(), set(threading.enumerate())
    options = {"server": server.address, "token": team.token, "stop": stop}
    arena.connect(first, name="x", on_status=lambda line: stop.set(), **options)
    wait_until(lambda: [bot.online for bot in server.organiser.bots(team.name)] == [False])
    wait_until(lambda: set(threading.enumerate()) <= before)


def test_ctrl_c_ends_the_process_quietly_even_while_the_bot_is_stuck(server):
    team = server.add_team()
    code = """import arena, os, sys, time
def play(view):
    os.write(1, b"thinking\\n")
    time.sleep(600)
arena.connect(play, name="x", capacity=2, server=sys.argv[1], token=sys.argv[2])"""
    command = [sys.executable, "-c", code, server.address, team.token]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr.readline().startswith(b"connected as")
            cup = server.begin(f"{team.name}/x", "house/random", move_ms=30_000)
            assert process.stdout.readline() == b"thinking\n"
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == 0
            assert process.stderr.read() == b""
        finally:
            process.kill()
    server.organiser.cancel(cup)


@pytest.mark.parametrize("example", ["simple", "counter", "batch"])
@pytest.mark.parametrize("rules", ["automatic", "traditional-10"])
def test_each_example_plays_without_a_fault(server, join, monkeypatch, example, rules):
    monkeypatch.setattr(sys, "path", list(sys.path))
    bot = join(server, arena.load_bot(EXAMPLES / example), capacity=4)
    matches = server.matches(server.begin(bot.name, "house/greedy", rules=rules))
    assert [match["forfeit"] for match in matches] == [False, False]
    assert faults(matches) == []
