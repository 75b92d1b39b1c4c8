"""The hand-assembled bytes, held to what protobuf itself would write."""

import random

import pytest

from arena.messages import to_message
from arena.v1 import game_pb2, play_pb2
from arena_core.referee.seat import DealEnded
from arena_server.remote.wire import WireEncoder
from scopone import RULE_SETS, Clock, Deal, cards

CLOCK = Clock(1000, 4321)


def names(some):
    return [str(each) for each in some]


def plays(some):
    return [
        game_pb2.Play(seat=p.seat, card=str(p.card), captured=names(p.captured), scopa=p.scopa)
        for p in some
    ]


def positions(rules, seed):
    luck = random.Random(seed)
    for number in range(3):
        deal = Deal.shuffled(seed, number, rules, (number, 200 * number))
        while deal.turn is not None:
            yield deal
            deal = deal.after(luck.choice(deal.legal))


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_turn_reads_back_as_the_view_it_was_made_from(rules):
    encoders = [WireEncoder("m", seat) for seat in range(4)]
    for count, deal in enumerate(positions(rules, 1)):
        view, turn_id = deal.view(deal.turn), count**4
        expected = game_pb2.View(
            seat=view.seat,
            dealer=view.dealer,
            score=view.score,
            hand=names(view.hand),
            table=names(view.table),
            rules=to_message(game_pb2.Rules, **{f: getattr(rules, f) for f in rules.__slots__}),
            plays=plays(view.plays),
            legal=[game_pb2.Move(card=str(m.card), captured=names(m.captured)) for m in view.legal],
        )
        for _ in range(2):  # a turn is encoded again after a reconnect
            frame = encoders[view.seat].turn(turn_id, CLOCK, view)
            [message] = play_pb2.PlayResponse.FromString(frame).messages
            assert message.turn == play_pb2.Turn(
                id=turn_id, match_id="m", move_ms=1000, bank_ms=4321, view=expected
            )


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_shuffling_the_unseen_cards_leaves_a_turn_byte_for_byte_the_same(rules):
    luck, changed = random.Random(2), 0
    for deal in positions(rules, 2):
        view = deal.view(deal.turn)
        unseen = luck.sample(list(view.unseen), len(view.unseen))
        hands = [
            view.hand if seat == view.seat else cards([unseen.pop() for _ in range(size)])
            for seat, size in enumerate(view.hand_sizes)
        ]
        other = Deal.imagined(view, hands)
        changed += other.hands != deal.hands
        real, shuffled = (
            WireEncoder("m", view.seat).turn(7, CLOCK, each.view(view.seat))
            for each in (deal, other)
        )
        assert real == shuffled
    assert changed > 80


def test_deal_result_reads_back():
    *_, deal = positions(RULE_SETS["automatic"], 3)
    deal = deal.after(deal.legal[0])
    frame = WireEncoder("m", 2).notice(DealEnded(2, deal.tally, (9, 4), deal.plays))
    assert play_pb2.PlayResponse.FromString(frame).messages[0].deal_result == play_pb2.DealResult(
        match_id="m",
        seat=2,
        deal=2,
        points=deal.points,
        tally=[game_pb2.Tally(**side._asdict()) for side in deal.tally],
        score=(9, 4),
        plays=plays(deal.plays),
    )
