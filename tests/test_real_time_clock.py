"""Nothing that keeps the referee busy buys a bot time, and a stop buys only its own length."""

import asyncio
import json
import signal
import time

from arena_cli import main
from tests.support.raw import RawBot, faults_of, plays_of
from tests.support.server import wait_until
from tests.support.uploads import Uploader, only_in_tournaments

NOISY = """
import json, sys, time
noise = json.dumps({"reply": [0] * 20_000})
print(json.dumps({"ready": {}}), flush=True)
for line in sys.stdin:
    if turn := json.loads(line).get("turn"):
        until = time.monotonic() + 0.3
        while not turn.get("bank_ms") and time.monotonic() < until:
            print(noise, flush=True)
        print(json.dumps({"reply": {"id": turn["id"], **turn["view"]["legal"][0]}}), flush=True)
"""


def all_plays(matches, bot):
    return [play for match in matches for play in plays_of(match, bot)]


def thinking(server, seconds):
    """A remote bot that thinks for these times, and then answers at once."""
    left = list(seconds)

    def script(bot, turn):
        time.sleep(left.pop(0) if left else 0)
        bot.answer(turn)

    return RawBot(server, script=script)


def load_of(server):
    return server.organiser.status().workers[0].load


def test_time_is_charged_in_full_beside_a_tournament_of_quick_bots(server):
    bot = thinking(server, [0.1, 0.1, 0.3, 0.3])
    busy = server.begin("house/greedy", "house/random", boards=500, rounds=20)
    name = server.begin(bot.name, "house/random", target=1, move_ms=200, bank_ms=0)
    plays = all_plays(server.matches(name), bot.name)
    server.organiser.cancel(busy)
    assert min(play["ms"] for play in plays[:2]) >= 95
    assert [play["fault"] for play in plays[2:4]] == ["timeout"] * 2


def test_noisy_bot_times_out_and_buys_nobody_time(start_server):
    server = start_server("--sandbox", "process")
    noisy, other = Uploader(server), thinking(server, [0.1] * 10)
    toml = 'runtime = "python"\nrun = "python noisy.py"\n'
    logged_as = str(noisy.submit({"noisy.py": NOISY, "bot.toml": toml}))
    noise = server.begin(noisy.bot, "house/random", move_ms=100, bank_ms=0)
    wait_until(lambda: server.organiser.status().workers[0].busy)
    beside = server.begin(other.name, "house/random", target=1)
    assert {play["fault"] for play in all_plays(server.matches(noise), logged_as)} == {"timeout"}
    assert min(play["ms"] for play in all_plays(server.matches(beside), other.name)[:10]) >= 95


def test_late_moves_time_out_in_a_local_match_against_house_search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "late.py").write_text(only_in_tournaments("time.sleep(0.25)"))
    flags = "--boards 1 --target 1 --jobs 1 --move-ms 100 --bank-ms 0 --log log"
    main(["match", "late.py", "house/search", *flags.split()])
    matches = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert {play["fault"] for play in all_plays(matches, matches[0]["seats"][0])} == {"timeout"}


def test_stop_of_the_server_is_excused_by_its_length_and_no_more(server):
    bot, excused_before_s = RawBot(server), load_of(server).excused_s
    name = server.begin(bot.name, "house/random", target=1, move_ms=20_000)
    turn, began_s = bot.next_turn(), time.monotonic()
    server.process.send_signal(signal.SIGSTOP)
    time.sleep(1)
    server.process.send_signal(signal.SIGCONT)
    stop_ms = (time.monotonic() - began_s) * 1000
    time.sleep(0.3)  # thinking
    bot.answer(turn)
    bot.play_on()
    play = all_plays(server.matches(name), bot.name)[0]
    assert 500 < play["excused_ms"] <= stop_ms + 20
    assert play["ms"] >= 280
    assert load_of(server).excused_s - excused_before_s > 0.5


def stall_on_sigusr1():
    """In the server: the loop stalls for 2 s, and is then busy, though on time, for a while."""

    def block(seconds, passes_left):
        time.sleep(seconds)
        if passes_left:
            asyncio.get_running_loop().call_soon(block, 0.002, passes_left - 1)

    signal.signal(signal.SIGUSR1, lambda *_: block(2, 300))


def test_replies_that_a_stall_piled_up_on_one_connection_are_all_in_time(start_server):
    server = start_server(before=stall_on_sigusr1)
    bot = RawBot(server, capacity=40)
    name = server.begin(bot.name, "house/random", boards=40, target=1, move_ms=2000, bank_ms=0)
    turns = [bot.next_turn() for _ in range(40)]
    server.process.send_signal(signal.SIGUSR1)
    for turn in turns:
        bot.answer(turn)
    bot.play_on()
    assert faults_of(server.matches(name), bot.name) == []
