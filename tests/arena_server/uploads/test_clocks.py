"""What a hosted bot is charged under the CPU clock, and for thinking on after a timeout."""

import pytest

import arena
from arena_core.verify.log import verify_log
from tests.arena_server.uploads.test_seats import host, play
from tests.support.raw import RawBot, faults_of
from tests.support.server import unique
from tests.support.uploads import only_in_tournaments

__all__ = ["host"]

BURN = """
import threading
def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass
"""


def bot_that(*lines):
    """`held` is how many cards it has on seat 0's turns of the first deal, and otherwise 0."""
    held = "held = len(view.hand) * (view.seat == 0 and view.score == (0, 0))"
    return only_in_tournaments(held, *lines, before=BURN)


def plays_of_seat_0(matches, bot):
    [match] = [each for each in matches if each["seats"][0] == bot]
    return [each for each in match["deals"][0]["plays"] if each["seat"] == 0]


def assert_verifies(server, name, tmp_path):
    server.organiser.download_log(tmp_path / "log", name)
    assert any("fits the clock" in line for line in verify_log(tmp_path / "log").checked)


def test_cpu_clock_charges_children_and_threads_out_of_turn_but_not_sleep(host):
    source = bot_that(
        "if held == 9: time.sleep(0.5)",
        "if held == 8:",
        "    if not os.fork(): burn(0.15); os._exit(0)",
        "    os.wait()",
        "if held == 7:",
        "    play.thread = threading.Thread(target=burn, args=[0.15]); play.thread.start()",
        "if held == 5: play.thread.join()",
    )
    _, bot, name, matches = play(host, source, clock="cpu", move_ms=400, bank_ms=0)
    assert faults_of(matches, bot) == []
    ms = [each["ms"] for each in reversed(plays_of_seat_0(matches, bot))]
    slept, forked, threaded = ms[8], ms[7], sum(ms[4:7])
    assert slept < 50
    assert 125 < forked < 250
    assert 145 < threaded < 250
    assert not host.organiser.pairings(name)[0].shared_cpus


def test_sleeper_times_out_at_the_cpu_clocks_wall_limit_and_then_is_absent(host, tmp_path):
    source = bot_that("if held: time.sleep(600)")
    team, bot, name, matches = play(host, source, clock="cpu", move_ms=100, bank_ms=0)
    assert faults_of(matches, bot) == ["timeout", "absent"]
    assert "no reply within 1,200 ms of real time" in team.output(name)
    timeout = plays_of_seat_0(matches, bot)[0]
    assert timeout["ms"] < 100 and timeout["wall_ms"] >= 1200
    assert_verifies(host, name, tmp_path)


@pytest.mark.parametrize(("clock", "think"), [("cpu", "burn"), ("wall", "time.sleep")])
def test_thinking_on_after_a_timeout_is_paid_for_on_the_next_turn(
    process_server, clock, think, tmp_path
):
    move_ms = 200 if clock == "cpu" else 700
    source = bot_that(f"if held == 9: {think}({move_ms / 1000 + 0.17})")
    _, bot, name, matches = play(process_server, source, clock=clock, move_ms=move_ms, bank_ms=0)
    assert faults_of(matches, bot) == ["timeout"]
    timeout, following = plays_of_seat_0(matches, bot)[-9:-7]
    assert timeout["late_reply_ms"] >= move_ms + 170
    assert following["ms"] > 50
    assert_verifies(process_server, name, tmp_path)


def test_cpu_clock_is_refused_with_a_fixed_pace_and_for_remote_bots(server):
    with pytest.raises(arena.InvalidError, match="Leave out --fixed-pace"):
        server.organiser.create_tournament(unique("cup"), clock="cpu", fixed_pace=True)
    name = server.organiser.create_tournament(unique("cup"), clock="cpu").name
    with pytest.raises(arena.RefusedError, match="can't time a remote bot"):
        server.organiser.enter(name, RawBot(server).name)
