"""Capacity and clocks, on a clock that the test moves by hand."""

import asyncio

import pytest

from arena_core.referee.admission import AdmissionControl
from arena_core.referee.clock import Arrival
from arena_core.seats.turn_queue import Turn, TurnQueue
from scopone import Clock, Deal, Rules, card

VIEW = Deal.shuffled(1, 0, Rules()).view(0)


class ManualClock:
    def __init__(self):
        self.time = self.behind = self.stopped_s = 0.0
        self.admission = AdmissionControl()
        self.alarms, self.doubtful_replies = [], 0

    def now(self):
        return self.time

    def behind_s(self):
        return self.behind

    def stopped_by(self, when):
        return self.stopped_s

    def call_at(self, when, callback):
        self.alarms.append((when, callback))

    def advance(self, seconds):
        self.time += seconds
        for alarm in [alarm for alarm in self.alarms if alarm[0] <= self.time]:
            self.alarms.remove(alarm)
            alarm[1]()


class Harness:
    def __init__(self, loop):
        self.loop, self.clock, self.sent, self.silences = loop, ManualClock(), [], []
        self.turn_queue = TurnQueue(self.clock, 5, lambda: self.silences.append(self.clock.time))
        self.turn_queue.open(1)

    def ask(self, practice=False, move_ms=1000, margin_ms=0):
        def send(turn_id, clock, _):
            self.sent.append((turn_id, clock))

        turn = Turn(
            VIEW, Clock(move_ms, 5000), send, self.loop.create_future(), practice, margin_ms
        )
        self.turn_queue.ask(turn)
        return turn

    def reply(self, turn, played="7D", arrival=None):
        self.turn_queue.reply(turn.id, played, [], "", arrival)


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


@pytest.mark.parametrize(("taken_s", "fault"), [(6.019, None), (6.021, "timeout")])
def test_margin_is_added_to_the_deadline(harness, taken_s, fault):
    turn = harness.ask(margin_ms=20)
    harness.clock.advance(taken_s)
    harness.reply(turn)
    assert turn.answer.result().fault == fault


@pytest.mark.parametrize(
    ("arrival", "fault", "charged_ms"),
    [(Arrival(1, 2), None, 2000), (Arrival(7, 7), "timeout", 6000), (None, None, 6000)],
)
def test_reply_read_after_a_stall_is_judged_by_its_arrival(harness, arrival, fault, charged_ms):
    turn = harness.ask()
    harness.clock.time = harness.clock.behind = 9
    harness.reply(turn, arrival=arrival)
    assert (turn.answer.result().fault, turn.answer.result().elapsed_ms) == (fault, charged_ms)


def after_a_stall(harness):
    """Three open turns whose deadlines have passed, once a fourth's reply has been read."""
    harness.turn_queue.open(4)
    first, *others = [harness.ask() for _ in range(4)]
    harness.clock.time = harness.clock.behind = 7
    harness.reply(first)
    harness.clock.behind = 0
    return others


def test_backlog_of_a_stall_is_in_time_for_as_long_as_replies_keep_coming(harness):
    second, third, silent = after_a_stall(harness)
    for turn in second, third:
        harness.clock.advance(0.02)
        harness.reply(turn)
        assert turn.answer.result().fault is None
    harness.clock.advance(0.03)
    assert silent.answer.result().fault == "timeout"


def test_reply_to_a_turn_sent_after_a_deadline_ends_the_doubt_about_it(harness):
    late, *_ = after_a_stall(harness)
    harness.reply(harness.ask())
    harness.reply(late)
    assert late.answer.result().fault == "timeout"


def test_stop_of_the_process_is_in_the_wall_time_and_not_in_the_charge(harness):
    turn = harness.ask()
    harness.clock.time, harness.clock.stopped_s = 0.5, 60
    harness.reply(turn)
    answer = turn.answer.result()
    assert (answer.elapsed_ms, answer.wall_ms, answer.excused_ms) == (500, 60_500, 60_000)


def test_turn_that_a_stall_kept_from_leaving_starts_when_it_leaves(harness):
    turn = harness.ask()
    harness.clock.time, harness.clock.behind = 3, 2
    harness.turn_queue.departed(1)
    harness.reply(turn)
    assert turn.answer.result().elapsed_ms == 1000


def test_turns_held_back_go_in_rotation_with_their_clocks_not_started(harness):
    other = Harness(harness.loop)
    other.turn_queue = TurnQueue(harness.clock, 5, lambda: None)
    admission = harness.clock.admission
    admission.limit = 1
    for each in (harness, other):
        each.turn_queue.open(9)
    first, second, third, others = harness.ask(), harness.ask(), harness.ask(), other.ask()
    assert admission.turns_held == 3
    for bot, turn in ((harness, first), (harness, second), (other, others), (harness, third)):
        harness.clock.advance(4)
        bot.reply(turn)
        assert turn.answer.result().elapsed_ms == 4000
    assert admission.in_flight == admission.turns_held == 0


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
