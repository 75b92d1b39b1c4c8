"""Capacity and clocks, on a clock that the test moves by hand."""

import asyncio

import pytest

from arena_core.seats.turn_queue import Turn, TurnQueue
from scopone import Clock, Deal, Rules, card

VIEW = Deal.shuffled(1, 0, Rules()).view(0)


class HandClock:
    def __init__(self):
        self.time = 0.0
        self.alarms = []

    def now(self):
        return self.time

    def call_at(self, when, callback):
        self.alarms.append((when, callback))

    def advance(self, seconds):
        self.time += seconds
        while due := [alarm for alarm in self.alarms if alarm[0] <= self.time]:
            self.alarms.remove(due[0])
            due[0][1]()


class Bench:
    def __init__(self, loop):
        self.loop, self.clock, self.sent, self.silences = loop, HandClock(), [], []
        self.turn_queue = TurnQueue(self.clock, 5, lambda: self.silences.append(self.clock.time))
        self.turn_queue.open(1)

    def ask(self, practice=False, move_ms=1000):
        def send(turn_id, clock, _):
            self.sent.append((turn_id, clock))

        turn = Turn(VIEW, Clock(move_ms, 5000), send, self.loop.create_future(), practice)
        self.turn_queue.ask(turn)
        return turn

    def reply(self, turn, played="7D"):
        self.turn_queue.reply(turn.id, played, [], "")


@pytest.fixture
def bench():
    loop = asyncio.new_event_loop()
    yield Bench(loop)
    loop.close()


def test_clock_of_a_waiting_turn_starts_when_it_takes_a_slot(bench):
    first, second = bench.ask(), bench.ask()
    bench.clock.advance(4)
    assert len(bench.sent) == 1
    bench.reply(first)
    bench.clock.advance(0.25)
    bench.reply(second)
    assert first.answer.result().elapsed_ms == 4000
    assert second.answer.result().elapsed_ms == 250


def test_deadline_is_the_move_time_plus_the_bank(bench):
    turn = bench.ask()
    bench.clock.advance(5.99)
    assert not turn.answer.done()
    bench.clock.advance(0.02)
    assert turn.answer.result().fault == "timeout"


def test_reply_after_the_deadline_is_a_timeout_even_before_the_alarm(bench):
    turn = bench.ask()
    bench.clock.time = 6.001
    bench.reply(turn)
    assert turn.answer.result().fault == "timeout"


def test_timed_out_turn_holds_its_slot_and_its_late_reply_fits_no_other(bench):
    first, second = bench.ask(), bench.ask()
    bench.clock.advance(7)
    assert len(bench.sent) == 1
    bench.reply(first)
    bench.reply(first)
    assert len(bench.sent) == 2
    assert not second.answer.done()


def test_bot_is_silent_five_seconds_after_a_deadline(bench):
    bench.ask()
    bench.clock.advance(10.9)
    assert not bench.silences
    bench.clock.advance(0.2)
    assert len(bench.silences) == 1


def test_time_used_stays_charged_over_reconnects_and_time_away_does_not(bench):
    turn = bench.ask()
    for used_s in (0.75, 2):
        bench.clock.advance(used_s)
        bench.turn_queue.shut()
        bench.clock.advance(20)
        bench.turn_queue.open(1)
    assert bench.sent == [(turn.id, clock) for clock in [(1000, 5000), (250, 5000), (0, 3250)]]
    bench.reply(turn)
    assert turn.answer.result()[1:3] == (2750, card("7D"))


def test_practice_waits_behind_tournament_turns(bench):
    first, practice, second = bench.ask(), bench.ask(practice=True), bench.ask()
    bench.reply(first)
    bench.reply(second)
    assert [turn_id for turn_id, _ in bench.sent] == [first.id, second.id, practice.id]


def test_turn_of_a_cancelled_job_is_never_sent(bench):
    first, cancelled = bench.ask(), bench.ask()
    cancelled.answer.cancel()
    bench.reply(first)
    assert len(bench.sent) == 1


@pytest.mark.parametrize("played", ["", "8D", "7D 7S", "\0", "x" * 100_000], ids=len)
def test_text_that_is_no_card_is_an_illegal_move(bench, played):
    turn = bench.ask()
    bench.reply(turn, played)
    assert turn.answer.result().fault == "illegal"
    assert len(turn.answer.result().detail) <= 500


def test_reconnecting_with_less_capacity_stops_no_clock(bench):
    bench.turn_queue.open(3)
    turns = [bench.ask() for _ in range(3)]
    bench.turn_queue.shut()
    bench.turn_queue.open(1)
    bench.clock.advance(6.1)
    assert [turn.answer.result().fault for turn in turns] == ["timeout"] * 3


def test_slow_practice_turn_forfeits_practice_but_may_take_as_long_as_a_tournament_turn(bench):
    _, more_practice = bench.ask(practice=True), bench.ask(practice=True)
    bench.clock.advance(30)
    assert more_practice.answer.result().fault == "absent"
    tournament = bench.ask(move_ms=60_000)
    bench.clock.advance(39)
    assert not bench.silences
    assert not tournament.answer.done()
    bench.clock.advance(2)
    assert len(bench.silences) == 1
