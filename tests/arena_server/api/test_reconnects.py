import signal
import time

import grpc

from tests.support.raw import RawBot, faults_of, plays_of
from tests.support.server import wait_until


def test_bot_restarted_while_holding_ten_seats_resumes_all_ten(server):
    bot = RawBot(server, capacity=10)
    name = server.begin(bot.name, "house/random", boards=10, target=1)
    before = {turn.id: turn.view for turn in (bot.next_turn() for _ in range(10))}
    bot.hang_up()
    again = RawBot(server, bot.team, capacity=10, script=RawBot.answer)
    matches = server.matches(name)
    assert {turn.id: turn.view for turn in again.all("turn")[:10]} == before
    assert faults_of(matches, bot.name) == []
    assert [match["attempt"] for match in matches] == [1] * 20


def test_reconnecting_buys_no_thinking_time(server):
    bot = RawBot(server)
    name = server.begin(bot.name, "house/random", target=1, move_ms=600, bank_ms=0)
    first, left_ms = bot.next_turn(), []
    for _ in range(100):
        time.sleep(0.1)  # thinking
        if bot.all("fault"):
            break
        bot = RawBot(server, bot.team)
        if (turn := bot.next_turn()).id != first.id:
            bot.answer(turn)
            break
        left_ms.append(turn.move_ms)
    RawBot(server, bot.team, script=RawBot.answer)
    assert left_ms == sorted(set(left_ms), reverse=True)
    assert left_ms[0] < 600
    assert plays_of(server.matches(name)[0], bot.name)[0]["fault"] == "timeout"


def test_time_away_adds_up_over_a_pairing(short_timeout_server):
    bot = RawBot(short_timeout_server)
    name = short_timeout_server.begin(bot.name, "house/random", move_ms=60_000)
    bot.next_turn()
    for _ in range(50):
        bot.hang_up()
        time.sleep(0.1)  # each absence is well within the allowance
        bot = RawBot(short_timeout_server, bot.team)
        if short_timeout_server.organiser.tournament(name).matches_played:
            break
    assert short_timeout_server.organiser.tournament(name).matches_played == 2
    assert faults_of(short_timeout_server.matches(name), bot.name) == ["absent"]


def test_second_connection_replaces_the_first_which_is_told_why(server):
    first = RawBot(server)
    name = server.begin(first.name, "house/random", target=1)
    first.next_turn()
    RawBot(server, first.team, script=RawBot.answer)
    assert first.ended.wait(20)
    assert first.status[0] == grpc.StatusCode.ABORTED
    assert "newer connection" in first.status[1]
    assert faults_of(server.matches(name), first.name) == []


def test_no_punctual_bot_is_charged_for_a_server_stopped_for_two_seconds(server):
    bot = RawBot(server, capacity=8)
    name = server.begin(bot.name, "house/random", boards=8, target=1, move_ms=1500, bank_ms=0)
    turns = [bot.next_turn() for _ in range(8)]
    server.process.send_signal(signal.SIGSTOP)
    try:
        for turn in turns:
            bot.answer(turn)
        bot.play_on()
        time.sleep(2)
    finally:
        server.process.send_signal(signal.SIGCONT)
    matches = server.matches(name)
    assert faults_of(matches, bot.name) == []


def test_restart_of_the_server_uses_none_of_the_time_away(start_server):
    server = start_server("--limit", "away_s=0.2")
    bot = RawBot(server)
    name = server.begin(bot.name, "house/random", target=1)
    bot.next_turn()
    server.kill()
    server.start()
    wait_until(lambda: next(server.client().log(name))["discarded"])
    time.sleep(0.5)  # longer than the allowance
    RawBot(server, bot.team, script=RawBot.answer)
    assert not any(match["forfeit"] for match in server.matches(name))
