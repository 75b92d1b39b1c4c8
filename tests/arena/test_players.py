import subprocess
import sys
import threading
import weakref
from queue import Queue

import pytest

from arena import DealResult, Fault, InvalidError, MatchResult
from arena.players import MAX_INSTANCES, Batch, Crash, Players, to_stderr
from arena.thread_pool import KeyedThreadPool
from scopone import Deal, Move, Rules, card

DEAL = Deal.shuffled(1, 0, Rules())
VIEW = DEAL.view(0)
MOVE = VIEW.legal[0]


def ended(match_id, seat=0):
    return MatchResult(match_id, seat, (11, 3), 0, False)


def raising(error):
    def play(view):
        raise error

    return play


@pytest.mark.parametrize("answer", [MOVE, MOVE.card, Move(card("KB"))])
def test_any_move_or_card_is_passed_on_for_the_referee_to_judge(answer):
    assert Players(lambda view: answer).play("m", VIEW) == answer


@pytest.mark.parametrize("error", [ValueError("bad"), SystemExit(3), GeneratorExit()])
def test_an_exception_is_a_crash_and_shows_only_the_bots_frames(error):
    reports = []
    answer = Players(raising(error), reports.append).play("m", VIEW)
    assert answer.reason.startswith(type(error).__name__)
    [report] = reports
    assert "raise error" in report
    assert "arena/players.py" not in report


def test_ctrl_c_inside_the_bot_is_not_a_crash():
    with pytest.raises(KeyboardInterrupt):
        Players(raising(KeyboardInterrupt())).play("m", VIEW)


def test_a_crash_reason_is_short_valid_text():
    answer = Players(raising(ValueError("\ud800" * 10_000)), [].append).play("m", VIEW)
    assert len(answer.reason.encode()) < 2000


@pytest.mark.parametrize("junk", [None, "7D", 3, [MOVE], Move("7D"), Move(MOVE.card, ["7S"])])
def test_a_nonsense_return_value_is_a_crash_that_says_what_to_return(junk):
    reports = []
    answer = Players(lambda view: junk, reports.append).play("m", VIEW)
    assert "return a Move from view.legal" in answer.reason
    assert reports == [answer.reason]


def test_one_bad_move_in_a_batch_spoils_only_its_own_turn():
    players = Players(Batch(lambda views: iter([MOVE, None])), [].append)
    good, bad = players.play_batch([VIEW, VIEW])
    assert good == MOVE
    assert isinstance(bad, Crash)


@pytest.mark.parametrize(
    "bot", [lambda views: [MOVE], lambda views: MOVE, lambda views: None, raising(OSError())]
)
def test_a_failed_batch_crashes_each_turn_and_is_reported_once(bot):
    reports = []
    answers = Players(Batch(bot), reports.append).play_batch([VIEW, VIEW])
    assert [type(answer) for answer in answers] == [Crash, Crash]
    assert len(reports) == 1


def test_a_batch_bot_can_play_a_single_turn():
    assert Players(Batch(lambda views: [v.legal[0] for v in views])).play("m", VIEW) == MOVE


@pytest.fixture
def tracked():
    class Bot:
        def __init__(self):
            self.alive.add(self)
            self.turns = 0

        def play(self, view):
            self.turns += 1
            return MOVE

    Bot.alive = weakref.WeakSet()
    return Bot


def test_an_instance_lasts_for_one_seat_of_one_match(tracked):
    players = Players(tracked)
    for match_id, seat in [("a", 0), ("a", 0), ("a", 2), ("b", 0)]:
        players.play(match_id, DEAL.view(seat))
    assert sorted(bot.turns for bot in tracked.alive) == [1, 1, 2]
    players.tell(ended("a", 0))
    assert sorted(bot.turns for bot in tracked.alive) == [1, 1]


def test_instances_of_matches_that_never_end_make_way_for_those_in_play(tracked):
    players = Players(tracked)
    rounds = MAX_INSTANCES + 10
    for number in range(rounds):
        players.play("busy", VIEW)
        players.play(f"lost {number}", VIEW)
    assert len(tracked.alive) == MAX_INSTANCES
    assert max(bot.turns for bot in tracked.alive) == rounds


def test_a_failing_hook_is_shown_and_the_instance_is_still_dropped(tracked):
    tracked.match_ended = lambda self, result: 1 / 0
    reports = []
    players = Players(tracked, reports.append)
    assert [players.hears(kind) for kind in (MatchResult, DealResult, Fault)] == [1, 0, 0]
    players.play("a", VIEW)
    players.tell(ended("a"))
    assert "ZeroDivisionError" in reports[0]
    assert not tracked.alive


def test_a_failing_constructor_is_a_crash(tracked):
    tracked.__init__ = raising(OSError("no weights"))
    assert Players(tracked, [].append).play("a", VIEW) == Crash("OSError: no weights")


class NeedsWeights:
    def __init__(self, weights): ...

    def play(self, view): ...


async def asynchronous(view): ...


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        ("bot.py", "not 'bot.py'"),
        (dict, "needs a method `play"),
        (NeedsWeights, "must need no arguments"),
        (Batch(NeedsWeights), "not a class"),
        (lambda: MOVE, "must take one argument"),
        (asynchronous, "not `async def`"),
    ],
)
def test_what_could_never_play_is_refused_at_once(bot, cause):
    with pytest.raises(InvalidError, match=cause):
        Players(bot)


def test_printed_text_cannot_drive_the_terminal(capsys):
    to_stderr("città\n\x1b[2J")
    assert capsys.readouterr().err == "città\n\\x1b[2J\n"


def test_loading_and_calling_a_bot_needs_neither_grpc_nor_protobuf():
    code = "import sys, arena.loading; print({'grpc', 'google.protobuf'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_thread_pool_runs_its_size_at_once_and_no_more():
    pool, barrier, threads = KeyedThreadPool(8), threading.Barrier(8), Queue()

    def work():
        barrier.wait(10)
        threads.put(threading.current_thread())

    pool.submit([(None, work)] * 24)
    used = {threads.get(timeout=10) for _ in range(24)}
    pool.close()
    for thread in used:
        thread.join(10)
    assert len(used) == 8
    assert all(thread.daemon and not thread.is_alive() for thread in used)


def test_a_blocked_key_keeps_its_order_and_holds_up_no_other():
    pool, release, done = KeyedThreadPool(2), threading.Event(), Queue()
    pool.submit([("a", lambda: done.put(release.wait(10))), ("a", lambda: done.put("a"))])
    pool.submit([("b", lambda: done.put("b"))])
    assert done.get(timeout=10) == "b"
    release.set()
    assert [done.get(timeout=10), done.get(timeout=10)] == [True, "a"]
    pool.close()
