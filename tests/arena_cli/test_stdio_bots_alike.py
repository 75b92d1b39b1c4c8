"""One misbehaving bot gets the same treatment from a seat, from `check` and from `connect`."""

import asyncio
from functools import partial
from types import SimpleNamespace

import pytest

from arena.players import Crash
from arena.v1 import play_pb2
from arena_cli.bridge.process import BridgedProcess, OpenTurn
from arena_cli.check.probe import CheckError, Probe
from arena_cli.local.prepared_bot import PreparedBot
from arena_cli.local.runner import LocalRunner
from arena_core.base.limits import Limits
from arena_core.processes.json_lines import JsonEncoder
from arena_core.referee.plan import Timing
from scopone import RULE_SETS, Clock, Deal, Rules
from tests.arena.test_stdio import turns

CLOCK = Clock(20_000, 0)
VIEW = Deal.shuffled(1, 0, Rules()).view(0, CLOCK)
READY = """echo '{"ready": {}}'"""
READ_ID = r"""read turn; id=${turn#*\"id\":}; id=${id%%,*}"""
REPLY = """printf '{"reply": {"id": %s, "card": "7D"}}' $id"""


async def in_a_seat(runner, bot):
    """Like the two below: the card that the bot answers one turn with, or why there is none."""
    seat = runner.seat(bot, 0)
    if failure := await seat.join_match("m", b""):
        return failure
    answer = await seat.ask(VIEW)
    return answer.detail or str(answer.card)


async def under_check(runner, bot):
    probe = Probe(runner, bot)
    try:
        await probe.start()
        reply, _ = await probe.ask(JsonEncoder("m", 0).turn(1, CLOCK, VIEW), 1, CLOCK.move_ms)
    except CheckError as error:
        return str(error)
    return reply.card


async def under_connect(runner, bot):
    answers, (_, turn) = [], next(iter(turns(next(iter(RULE_SETS.values())))))
    outbox = SimpleNamespace(reply=lambda _, answer: answers.append(answer))

    def ask_once():
        if not process.has_answered:
            process.play(OpenTurn(play_pb2.Turn(**turn), outbox))

    process = BridgedProcess(runner.limits, print, ask_once)
    cause = await process.run(partial(runner.start, bot))
    assert not any(isinstance(answer, Crash) for answer in answers)
    return str(answers[0].card) if answers else cause


@pytest.fixture(params=[in_a_seat, under_check, under_connect])
def outcome(request, monkeypatch, tmp_path):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path))

    async def run(*commands, **limits):
        async with LocalRunner(Timing(1000, 5000)) as runner:
            runner.limits = Limits(**limits)
            bot = PreparedBot("bot", run="; ".join(commands), folder=tmp_path)
            return await request.param(runner, bot)

    return lambda *commands, **limits: asyncio.run(run(*commands, **limits))


def test_a_reply_before_ready_is_ignored(outcome):
    assert outcome("id=5", REPLY, "echo", READY, READ_ID, REPLY, "echo") == "7D"


def test_a_last_line_with_no_newline_is_no_reply(outcome):
    assert "it exited with status 3" in outcome(READY, READ_ID, REPLY, "exit 3")


def test_a_ready_with_no_newline_is_a_failed_start(outcome):
    said = outcome("""printf '{"ready": {}}'""", "exit 3")
    assert "it exited with status 3" in said and "seat" not in said


@pytest.mark.parametrize("padding", [2_000, 200_000])
def test_a_line_longer_than_line_kib_is_no_reply(outcome, padding):
    padded = (f"printf '%{padding}s' ''", REPLY, "echo")
    assert "it exited with status 3" in outcome(READY, READ_ID, *padded, "exit 3", line_kib=1)


def test_a_bot_that_is_never_ready_is_stopped_at_startup_s_with_one_explanation(outcome):
    assert 'no {"ready": {}} in 0.1 s: it is slow to load' in outcome("sleep 60", startup_s=0.1)
