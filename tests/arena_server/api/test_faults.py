"""A cast of badly behaved bots, over real streams."""

import threading

import grpc
import pytest

from scopone import DECK
from tests.support.raw import RawBot, faults_of, plays_of
from tests.support.server import unique, wait_until

SHORT = {"target": 1}
HURRIED = {"target": 1, "move_ms": 300, "bank_ms": 100}


def lost_by_forfeit(match, bot, target=1):
    side = match["entrants"].index(bot)
    score = (match["score"][side], match["score"][1 - side])
    return match["forfeit"] and match["winner"] == 1 - side and score == (0, target)


def test_bot_hears_its_turns_and_each_result_and_makes_no_fault(server):
    bot = RawBot(server, script=RawBot.answer)
    matches = server.matches(server.begin(bot.name, "house/random"))
    assert faults_of(matches, bot.name) == []
    assert len(bot.all("turn")) == sum(len(plays_of(match, bot.name)) for match in matches)
    wait_until(lambda: len(bot.all("match_result")) == 4)
    assert {(r.match_id, tuple(r.score), r.winner) for r in bot.all("match_result")} == {
        (match["id"], tuple(match["score"]), match["winner"]) for match in matches
    }
    told = [list(result.points) for result in bot.all("deal_result") if result.seat < 2]
    assert told == [deal["points"] for match in matches for deal in match["deals"]]


def test_frames_carry_many_turns_and_never_more_than_the_capacity(server):
    bot = RawBot(server, capacity=6)
    name = server.begin(bot.name, "house/random", boards=10, **SHORT)
    turns = [bot.next_turn() for _ in range(6)]
    for _ in range(5):
        seen = len(bot.all("turn"))
        moves = [(turn.id, turn.view.legal[0].card) for turn in turns]
        bot.send(*({"reply": {"id": turn_id, "card": card}} for turn_id, card in moves))
        turns = [bot.next_turn() for _ in range(6)]
        assert len(bot.all("turn")) == seen + 6
    assert max(sum(m.HasField("turn") for m in frame.messages) for frame in bot.frames) > 1
    server.organiser.cancel(name)


def test_sleeper_times_out_and_its_late_reply_is_not_applied_to_the_next_turn(server):
    bot = RawBot(server)
    name = server.begin(bot.name, "house/random", **HURRIED)
    slept = bot.next_turn()
    [fault] = wait_until(lambda: bot.all("fault"))
    assert (fault.kind, fault.seat, fault.count) == ("timeout", slept.view.seat, 1)
    assert len(bot.all("turn")) == 1, "the timed-out turn holds the only slot"
    bot.answer(slept)
    bot.play_on()
    matches = server.matches(name)
    assert faults_of(matches, bot.name) == ["timeout"]
    assert plays_of(matches[0], bot.name)[0]["card"] == slept.view.legal[0].card
    later = [t for t in bot.all("turn")[1:] if t.match_id == slept.match_id]
    assert {(t.view.seat == slept.view.seat, t.bank_ms == 0) for t in later} == {
        (True, True),
        (False, False),
    }


def test_bot_that_never_answers_becomes_absent_and_forfeits_all_at_once(short_timeout_server):
    mute = RawBot(short_timeout_server)
    name = short_timeout_server.begin(mute.name, "house/random", boards=20, **HURRIED)
    matches = short_timeout_server.matches(name)
    assert len(matches) == 40
    assert all(lost_by_forfeit(match, mute.name) for match in matches)
    assert faults_of(matches, mute.name).count("timeout") == 1
    assert set(faults_of(matches, mute.name)) == {"timeout", "absent"}
    assert mute.status[0] == grpc.StatusCode.DEADLINE_EXCEEDED
    assert "absent" in mute.status[1]


def test_second_answer_to_a_turn_is_dropped(server):
    def twice(bot, turn):
        bot.answer(turn)
        bot.answer(turn, 0)

    bot = RawBot(server, script=twice)
    matches = server.matches(server.begin(bot.name, "house/random", **SHORT))
    played = [play["card"] for match in matches for play in plays_of(match, bot.name)]
    assert played == [turn.view.legal[-1].card for turn in bot.all("turn")]


def test_answer_to_an_old_turn_is_dropped_though_its_card_is_legal_now(server):
    def stale_first(bot, turn):
        for old in bot.all("turn")[-3:]:
            if old.id != turn.id:
                bot.reply(old.id, card=turn.view.legal[0].card)
        bot.answer(turn)

    bot = RawBot(server, script=stale_first)
    matches = server.matches(server.begin(bot.name, "house/random", **SHORT))
    played = [play["card"] for match in matches for play in plays_of(match, bot.name)]
    assert played == [turn.view.legal[-1].card for turn in bot.all("turn")]
    assert any(len(turn.view.legal) > 1 for turn in bot.all("turn"))


def test_answer_to_another_bots_turn_is_dropped(server):
    victim, meddler = RawBot(server), RawBot(server, script=RawBot.answer)
    name = server.begin(victim.name, meddler.name, rules="traditional", **SHORT)
    turn = victim.next_turn()
    meddler.reply(turn.id, card=turn.view.legal[0].card)
    # The meddler's stream is read in order, so by the end of this its reply has been seen.
    server.matches(server.begin(meddler.name, "house/random", **SHORT))
    victim.answer(turn)
    victim.play_on()
    matches = server.matches(name)
    assert plays_of(matches[0], victim.name)[0]["card"] == turn.view.legal[-1].card
    assert faults_of(matches, victim.name) == faults_of(matches, meddler.name) == []


@pytest.mark.parametrize(
    ("reply", "kind", "said"),
    [
        (
            lambda v: {"card": next(str(c) for c in DECK if str(c) not in v.hand)},
            "illegal",
            "Legal moves",
        ),
        (lambda v: {"card": v.legal[0].card, "captured": v.hand}, "illegal", "Legal moves"),
        (lambda v: {"card": "<b>\x1b[2J"}, "illegal", "card"),
        (lambda v: {"error": "out of ideas"}, "crash", "out of ideas"),
    ],
    ids=["card not held", "wrong capture", "no card at all", "error"],
)
def test_third_bad_reply_of_a_seat_forfeits_the_match(server, reply, kind, said):
    bot = RawBot(server, script=lambda bot, turn: bot.reply(turn.id, **reply(turn.view)))
    matches = server.matches(server.begin(bot.name, "house/random"))
    assert all(lost_by_forfeit(match, bot.name, 11) for match in matches)
    assert faults_of(matches, bot.name) == [kind] * 10
    assert [fault.count for fault in bot.all("fault")[:5]] == [1, 1, 2, 2, 3]
    assert said in bot.all("fault")[0].detail


def test_garbage_ends_the_stream_and_the_bot_is_absent(short_timeout_server):
    bot = RawBot(short_timeout_server, script=lambda bot, turn: bot.send_bytes(b"\xff\xff\xff"))
    matches = short_timeout_server.matches(
        short_timeout_server.begin(bot.name, "house/random", **SHORT)
    )
    assert bot.status[0] == grpc.StatusCode.INVALID_ARGUMENT
    assert all(lost_by_forfeit(match, bot.name) for match in matches)


def test_nobody_wins_when_both_stay_away(short_timeout_server):
    bots = [RawBot(short_timeout_server), RawBot(short_timeout_server)]
    for bot in bots:
        bot.hang_up()
    matches = short_timeout_server.matches(short_timeout_server.begin(*(bot.name for bot in bots)))
    assert [(m["winner"], m["score"], m["absent"]) for m in matches] == [(None, [0, 0], [0, 1])] * 2


def test_other_tables_play_on_beside_a_stuck_one(server):
    release = threading.Event()
    stuck = RawBot(server, script=lambda bot, turn: release.wait() and bot.answer(turn))
    others = [RawBot(server, script=RawBot.answer) for _ in range(3)]
    name = server.begin(stuck.name, *(bot.name for bot in others), move_ms=60_000, **SHORT)

    def states():
        return sorted(pairing.state for pairing in server.organiser.pairings(name))

    wait_until(lambda: states() == ["finished", "running"])
    release.set()
    assert len(server.matches(name)) == 4


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"capacity": 1025}, grpc.StatusCode.RESOURCE_EXHAUSTED),
        ({"capacity": 0}, grpc.StatusCode.INVALID_ARGUMENT),
        ({"name": ""}, grpc.StatusCode.INVALID_ARGUMENT),
        ({"name": "x@2"}, grpc.StatusCode.INVALID_ARGUMENT),
        ({"name": "x" * 65}, grpc.StatusCode.INVALID_ARGUMENT),
        ({"name": "house/random"}, grpc.StatusCode.PERMISSION_DENIED),
    ],
)
def test_bad_ready_is_refused(server, options, code):
    bot = RawBot(server, **options)
    assert bot.ended.wait(20)
    assert bot.status[0] == code


def test_bot_name_is_matched_without_regard_to_case(server):
    team = server.add_team(unique("Città"))
    RawBot(server, team, "Ñandú")
    again = RawBot(server, team, "ñANDU\u0301")
    assert again.all("welcome")[0].bot == f"{team.name}/Ñandú"


@pytest.mark.parametrize(
    "frames",
    [[b"\n\0" * 900_000], [b"\n\0" * 2000], [b""] * 2000, [b"\n\4\22\2\10\1"] * 1000],
    ids=["a huge frame", "many messages", "empty frames", "stray replies"],
)
def test_flood_ends_the_stream(server, frames):
    bot = RawBot(server)
    for frame in frames:
        bot.send_bytes(frame)
    assert bot.ended.wait(20)
    assert bot.status[0] == grpc.StatusCode.RESOURCE_EXHAUSTED
