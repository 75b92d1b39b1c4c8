"""Capacity and clocks, on a clock that the test moves by hand."""

import asyncio

import pytest

from arena_core.seats.turn_queue import Turn, TurnQueue
from scopone import Clock, Deal, Rules, card

VIEW = Deal.shuffled(1, 0, Rules()).view(0)


class ManualClock:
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


class Harness:
    def __init__(self, loop):
        self.loop, self.clock, self.sent, self.silences = loop, ManualClock(), [], []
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
def harness():
    loop = asyncio.new_event_loop()
    yield Harness(loop)
    loop.close()


def test_clock_of_a_waiting_turn_starts_when_it_takes_a_slot(harness):
    first, second = harness.ask(), harness.ask()
    harness.clock.advance(4)
    assert len(harness.sent) == 1
    harness.reply(first)
    harness.clock.advance(0.25)
    harness.reply(second)
    assert first.answer.result().elapsed_ms == 4000
    assert second.answer.result().elapsed_ms == 250


def test_deadline_is_the_move_time_plus_the_bank(harness):
    turn = harness.ask()
    harness.clock.advance(5.99)
    assert not turn.answer.done()
    harness.clock.advance(0.02)
    assert turn.answer.result().fault == "timeout"


def test_reply_after_the_deadline_is_a_timeout_even_before_the_alarm(harness):
    turn = harness.ask()
    harness.clock.time = 6.001
    harness.reply(turn)
    assert turn.answer.result().fault == "timeout"


def test_timed_out_turn_holds_its_slot_and_its_late_reply_fits_no_other(harness):
    first, second = harness.ask(), harness.ask()
    harness.clock.advance(7)
    assert len(harness.sent) == 1
    harness.reply(first)
    harness.reply(first)
    assert len(harness.sent) == 2
    assert not second.answer.done()


def test_bot_is_silent_five_seconds_after_a_deadline(harness):
    harness.ask()
    harness.clock.advance(10.9)
    assert not harness.silences
    harness.clock.advance(0.2)
    assert len(harness.silences) == 1


def test_time_used_stays_charged_over_reconnects_and_time_away_does_not(harness):
    turn = harness.ask()
    for used_s in (0.75, 2):
        harness.clock.advance(used_s)
        harness.turn_queue.pause()
        harness.clock.advance(20)
        harness.turn_queue.open(1)
    assert harness.sent == [(turn.id, clock) for clock in [(1000, 5000), (250, 5000), (0, 3250)]]
    harness.reply(turn)
    assert turn.answer.result()[1:3] == (2750, card("7D"))


def test_practice_waits_behind_tournament_turns(harness):
    first, practice, second = harness.ask(), harness.ask(practice=True), harness.ask()
    harness.reply(first)
    harness.reply(second)
    assert [turn_id for turn_id, _ in harness.sent] == [first.id, second.id, practice.id]


def test_turn_of_a_cancelled_job_is_never_sent(harness):
    first, cancelled = harness.ask(), harness.ask()
    cancelled.answer.cancel()
    harness.reply(first)
    assert len(harness.sent) == 1


@pytest.mark.parametrize("played", ["", "8D", "7D 7S", "\0", "x" * 100_000], ids=len)
def test_text_that_is_no_card_is_an_illegal_move(harness, played):
    turn = harness.ask()
    harness.reply(turn, played)
    assert turn.answer.result().fault == "illegal"
    assert len(turn.answer.result().detail) <= 500


def test_reconnecting_with_less_capacity_stops_no_clock(harness):
    harness.turn_queue.open(3)
    turns = [harness.ask() for _ in range(3)]
    harness.turn_queue.pause()
    harness.turn_queue.open(1)
    harness.clock.advance(6.1)
    assert [turn.answer.result().fault for turn in turns] == ["timeout"] * 3


def test_slow_practice_turn_forfeits_practice_but_may_take_as_long_as_a_tournament_turn(harness):
    _, more_practice = harness.ask(practice=True), harness.ask(practice=True)
    harness.clock.advance(30)
    assert more_practice.answer.result().fault == "absent"
    tournament = harness.ask(move_ms=60_000)
    harness.clock.advance(39)
    assert not harness.silences
    assert not tournament.answer.done()
    harness.clock.advance(2)
    assert len(harness.silences) == 1
