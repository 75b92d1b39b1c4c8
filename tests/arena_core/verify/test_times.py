"""`verify` holds a log's times to its clock: 100 ms a move, a bank of 50 and a margin of 20."""

import asyncio
import json

import pytest

from arena.log_lines import LogError
from arena.values import ClockKind
from arena_core.match_log.lines import local_match_line
from arena_core.referee.plan import Timing
from arena_core.referee.seat import Answer, FaultKind
from arena_core.verify.log import verify_log
from scopone import Rules
from tests.arena_core.referee.test_match import Scripted, play

TIMING = Timing(100, 50)


@pytest.fixture
def line():
    """Seat 0 uses 30 ms of its bank over a stop of the server, and then times out."""

    def answer(view):
        if len(view.plays) == 0:
            return Answer(0, 130, *view.legal[0], wall_ms=2130, excused_ms=2000)
        if len(view.plays) == 4:
            (late := asyncio.Future()).set_result(163.04)
            return Answer(0, 120, fault=FaultKind.TIMEOUT, wall_ms=141.0, late_reply=late)
        return Answer(0, 1, *view.legal[0])

    record = play([Scripted(answer), *[Scripted()] * 3], Rules(target=1), timing=TIMING)
    return json.loads(local_match_line(record, TIMING, ["ab", None, "ab", None]))


def verify(line, folder):
    (folder / "log").write_text(json.dumps(line))
    return verify_log(folder / "log")


def test_the_log_shows_what_was_excused_and_when_a_late_reply_came(line, tmp_path):
    plays = line["deals"][0]["plays"]
    assert [plays[0][key] for key in ("ms", "wall_ms", "excused_ms")] == [130, 2130, 2000]
    assert (plays[4]["late_reply_ms"], plays[8]["wall_ms"]) == (163.0, 1)
    assert any("fits the clock" in each for each in verify(line, tmp_path).checked)


@pytest.mark.parametrize(
    ("index", "change", "complaint"),
    [
        (0, {"excused_ms": 0}, "ms is 130.0, but wall_ms less excused_ms is 2,130.0"),
        (0, {"excused_ms": 3000}, "excused_ms is more than wall_ms"),
        (4, {"wall_ms": 130}, "a timeout after 130.0 ms, but the limit was 140 ms"),
        (4, {"late_reply_ms": 135}, "a timeout with a reply after 135.0 ms"),
        (8, {"ms": 125, "wall_ms": 125}, "is no timeout, but the limit was 120 ms"),
        (8, {"wall_ms": "1"}, "wall_ms is malformed"),
    ],
)
def test_times_that_contradict_the_clock_are_caught(line, tmp_path, index, change, complaint):
    line["deals"][0]["plays"][index].update(change)
    with pytest.raises(LogError, match=rf"plays\[{index}\].*{complaint}"):
        verify(line, tmp_path)


def test_one_play_cannot_drop_its_real_time(line, tmp_path):
    del line["deals"][0]["plays"][8]["wall_ms"]
    with pytest.raises(LogError, match=r"plays\[8\].wall_ms is missing"):
        verify(line, tmp_path)


def test_the_cpu_clock_charges_less_than_real_time_and_a_house_bot_has_no_deadline(line, tmp_path):
    line["timing"]["clock"] = ClockKind.CPU
    line["deals"][0]["plays"][4].update(ms=140)
    line["deals"][0]["plays"][8].update(wall_ms=900)
    line["deals"][0]["plays"][1].update(ms=900, wall_ms=900)
    assert verify(line, tmp_path).matches == 1


def test_a_cpu_timeout_must_reach_the_cpu_limit_or_the_wall_limit(line, tmp_path):
    line["timing"]["clock"] = ClockKind.CPU
    timeout = line["deals"][0]["plays"][4]
    for ms, wall_ms in [(140, 150), (1, 1240)]:
        timeout.update(ms=ms, wall_ms=wall_ms)
        assert verify(line, tmp_path).matches == 1
    timeout.update(ms=100, wall_ms=1200)
    with pytest.raises(LogError, match="a timeout after 100"):
        verify(line, tmp_path)
