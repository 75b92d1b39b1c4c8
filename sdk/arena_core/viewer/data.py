"""A match as the card table reads it. Deals are scored here, so the browser needs no rules."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from arena_core.referee.public import MatchLabel, PublicDeal, PublicMatch
from arena_core.referee.record import final_piles, leftovers_of
from scopone import DENARI, SETTEBELLO, Cards, Play, card, cards, primiera, tally
from scopone.scoring import scope_of

_LABEL_FIELDS = ("id", "tournament", "round", "pairing", "board", "half")

Reviews: TypeAlias = Mapping[tuple[int, int], dict[str, Any]]
"""A play's `review`, as `arena replay --json` prints it, by deal and play. Both count from 1."""


def replay_data(match_line: dict[str, Any], reviews: Reviews | None = None) -> dict[str, Any]:
    """A `match` line of the log, with every hand and thinking time."""
    logged, rules = match_line["deals"], match_line["rules"]
    deals = _deals(map(_public_part, logged), rules["hand_size"])
    for deal, source in zip(deals, logged, strict=True):
        deal["hands"] = [_names(cards(hand)) for hand in source["hands"]]
        for play, timed in zip(deal["plays"], source["plays"], strict=True):
            play["ms"] = timed["ms"]
    for (deal_number, play_number), review in (reviews or {}).items():
        deals[deal_number - 1]["plays"][play_number - 1]["review"] = review
    return {
        **{key: match_line[key] for key in (*_LABEL_FIELDS, "entrants", "seats")},
        "hand_size": rules["hand_size"],
        "target": rules["target"],
        "deals": deals,
        "result": {key: match_line[key] for key in ("score", "winner", "forfeit")},
        "over": True,
    }


def live_data(label: MatchLabel, public: PublicMatch) -> dict[str, Any]:
    """A match in progress, in the shape of `replay_data` but with no hand and no timing."""
    result = public.result
    return {
        **{key: getattr(label, key) for key in _LABEL_FIELDS},
        "entrants": list(label.entrants),
        "seats": list(label.seats),
        "hand_size": label.hand_size,
        "target": label.target,
        "deals": _deals(public.deals, label.hand_size),
        "result": result
        and {"score": list(result.score), "winner": result.winner, "forfeit": result.forfeit},
        "over": public.over,
    }


def _public_part(logged: dict[str, Any]) -> PublicDeal:
    plays = tuple(
        Play(play["seat"], card(play["card"]), cards(play["captured"]), play["scopa"])
        for play in logged["plays"]
    )
    faults = tuple(play["fault"] for play in logged["plays"])
    return PublicDeal(logged["dealer"], cards(logged["table"]), plays, faults)


def _deals(deals: Iterable[PublicDeal], hand_size: int) -> list[dict[str, Any]]:
    shown, score = [], [0, 0]
    for deal in deals:
        played_out = len(deal.plays) == 4 * hand_size
        scoring = _scoring(deal.plays, score) if played_out else None
        shown.append(
            {
                "dealer": deal.dealer,
                "score": score,
                "table": _names(deal.table),
                "plays": list(map(_play, deal.plays, deal.faults)),
                "turn": None if played_out else (deal.dealer + 1 + len(deal.plays)) % 4,
                "scoring": scoring,
            }
        )
        if scoring:
            score = scoring["score"]
    return shown


def _play(play: Play, fault: str) -> dict[str, Any]:
    return {
        "seat": play.seat,
        "card": str(play.card),
        "captured": _names(play.captured),
        "scopa": play.scopa,
        "fault": str(fault),
    }


def _scoring(plays: Sequence[Play], before: Sequence[int]) -> dict[str, Any]:
    """The score of a deal that was played out. Every pair is by side."""
    piles, scope = final_piles(plays), scope_of(plays)
    tallies = tally(piles, scope)
    held: dict[str, Sequence[int | None]] = {
        "carte": [len(pile) for pile in piles],
        "denari": [len(pile & DENARI) for pile in piles],
        "settebello": [int(SETTEBELLO in pile) for pile in piles],
        "primiera": [primiera(pile) for pile in piles],
        "scope": list(scope),
    }
    return {
        "items": [
            {"name": name, "held": counts, "points": [getattr(side, name) for side in tallies]}
            for name, counts in held.items()
        ],
        "piles": [_names(pile) for pile in piles],
        "leftovers": [_names(pile & leftovers_of(plays)) for pile in piles],
        "points": [side.total for side in tallies],
        "score": [points + side.total for points, side in zip(before, tallies, strict=True)],
    }


def _names(held: Cards) -> list[str]:
    return [str(each) for each in held]
