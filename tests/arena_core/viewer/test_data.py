"""What the card table is told, and the matches that its other tests look at."""

import json
from dataclasses import replace

import pytest

from arena_core.match_log.lines import match_data
from arena_core.referee.plan import MatchPlan
from arena_core.referee.public import MatchLabel, PublicDeal, PublicMatch
from arena_core.referee.record import DealRecord, MatchRecord, Outcome, forfeited
from arena_core.referee.seat import FaultKind, FinalScore
from arena_core.viewer import live_data, replay_data
from scopone import RULE_SETS, Deal, Rules, play_match

NAMES = ("rossi/greedy", "bianchi/lookahead@3")


def record(rules="automatic", names=NAMES, seed=3):
    """A whole match. East runs out of time at the sixth move of the first deal."""
    plan = MatchPlan(
        id="1-2-0-0-0-1",
        tournament="winter-cup",
        round=2,
        pairing=0,
        board=0,
        half=0,
        attempt=1,
        duplicate=False,
        entrants=names,
        seats=names * 2,
        rules=Rules.named(rules),
        seed=bytes([seed]) * 32,
    )
    played = play_match([lambda view: view.legal[0]] * 4, plan.seed, plan.rules)
    deals = []
    for number, deal in enumerate(played.deals):
        start = Deal.shuffled(plan.seed, number, plan.rules)
        ms = tuple(10.0 * (index + 1) for index in range(len(deal.plays)))
        faults = {} if number else {5: FaultKind.TIMEOUT}
        dealt = (start.dealer, start.hands, start.table)
        deals.append(DealRecord(*dealt, deal.points, deal.plays, ms, faults))
    ending = (played.score, played.winner, False, (False, False), (True, True))
    return MatchRecord(plan, Outcome(*ending, tuple(deals)))


def forfeit(sides, moves):
    """A match that `sides` give up after so many moves; with none, nothing was dealt."""
    whole = record()
    first = whole.outcome.deals[0]
    cut = replace(first, points=(0, 0), plays=first.plays[:moves], ms=first.ms[:moves])
    score, winner = forfeited((0, 0), sides, whole.plan.rules)
    ending = {"score": score, "winner": winner, "forfeit": True, "deals": (cut,) if moves else ()}
    return replace(whole, outcome=replace(whole.outcome, **ending))


def snapshot(match, moves=None, match_id="first"):
    """What a spectator is sent after so many moves of the match, or after its end."""
    plan, outcome = match.plan, match.outcome
    label = MatchLabel(
        id=match_id,
        **{key: getattr(plan, key) for key in ("tournament", "round", "pairing", "board", "half")},
        entrants=plan.entrants,
        seats=plan.seats,
        hand_size=plan.rules.hand_size,
        target=plan.rules.target,
    )
    deals, left = [], sum(len(deal.plays) for deal in outcome.deals) if moves is None else moves
    for deal in outcome.deals:
        if left >= 0:
            plays = deal.plays[:left]
            faults = tuple(deal.faults.get(index, "") for index in range(len(plays)))
            deals.append(PublicDeal(deal.dealer, deal.table, plays, faults))
        left -= len(deal.plays)
    if moves is not None:
        return live_data(label, PublicMatch(tuple(deals)))
    result = FinalScore(outcome.score, outcome.winner, outcome.forfeit)
    return live_data(label, PublicMatch(tuple(deals), result, over=True))


@pytest.mark.parametrize("rules", RULE_SETS)
def test_itemised_scores_add_up_to_the_logged_points(rules):
    line = match_data(record(rules))
    data = json.loads(json.dumps(replay_data(line)))
    for deal, logged in zip(data["deals"], line["deals"], strict=True):
        items = deal["scoring"]["items"]
        assert [sum(item["points"][side] for item in items) for side in (0, 1)] == logged["points"]
        assert sum(items[0]["held"]) == 40
    assert data["deals"][-1]["scoring"]["score"] == line["score"]


def test_deal_cut_short_is_not_scored():
    (deal,) = replay_data(match_data(forfeit({1}, 6)))["deals"]
    assert (deal["scoring"], len(deal["plays"])) == (None, 6)


def test_live_data_names_no_card_in_a_hand_and_no_seed_or_time():
    match = record()
    first = match.outcome.deals[0]
    sent = json.dumps(snapshot(match, 9))
    played = {play.card for play in first.plays[:9]}
    assert {card for hand in first.hands for card in hand if f'"{card}"' in sent} == played
    assert not any(secret in sent for secret in (match.plan.seed.hex(), '"ms"', '"hands"'))
