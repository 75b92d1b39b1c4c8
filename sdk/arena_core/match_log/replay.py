"""Plays a logged match again from its seed, and compares the log with the result."""

import json
from typing import Any

from arena_core.match_log.lines import match_data
from arena_core.match_log.validation import (
    InconsistentLogError,
)
from arena_core.referee.plan import MatchPlan
from arena_core.referee.record import FAULTS_TO_FORFEIT, DealRecord, MatchRecord, Outcome, forfeited
from arena_core.referee.seat import FaultKind
from scopone import Deal, card, cards, winner

_NO = (False, False)
_RESULT_FIELDS = ("score", "winner", "forfeit", "absent", "deals")


def replayed(plan: MatchPlan, data: dict[str, Any]) -> MatchRecord:
    """The match that a validated line logs. Raises InconsistentLogError at its first error."""
    unplayed = match_data(MatchRecord(plan, Outcome((0, 0), None, False, _NO, _NO, ())))
    expect({k: v for k, v in unplayed.items() if k not in _RESULT_FIELDS}, data)
    record = MatchRecord(plan, _Replay(plan).outcome(data))
    expect(match_data(record), data)
    return record


def expect(expected: Any, found: Any, path: str = "") -> None:
    """Raises InconsistentLogError at the first difference. Ignores keys that `expected` lacks."""
    if expected == found:
        return
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            if key not in found:
                raise InconsistentLogError(f"the field {path}{'.' * bool(path)}{key} is missing")
            expect(value, found[key], f"{path}{'.' * bool(path)}{key}")
    elif _are_like_lists(expected, found):
        for index, pair in enumerate(zip(expected, found, strict=True)):
            expect(*pair, f"{path}[{index}]")
    else:
        raise InconsistentLogError(f"{path} is {_shown(found)}, but should be {_shown(expected)}")


class _Replay:
    def __init__(self, plan: MatchPlan) -> None:
        self._plan = plan
        self._score = (0, 0)
        self._faults = [0] * 4
        self._forfeiting: set[int] = set()
        self._absent: set[int] = set()

    def outcome(self, data: dict[str, Any]) -> Outcome:
        rules, deals = self._plan.rules, list[DealRecord]()
        for number, logged in enumerate(data["deals"]):
            if self._forfeiting or winner(self._score, rules) is not None:
                raise InconsistentLogError(f"deals[{number}] comes after the end of the match")
            deals.append(self._deal(number, logged))
        if self._absent or not deals:  # only then does the referee check who is absent
            self._absent |= {side for side in (0, 1) if side in data["absent"]}
            self._forfeiting |= self._absent
        if self._forfeiting:
            score, won = forfeited(self._score, self._forfeiting, rules)
        else:
            score, won = self._score, winner(self._score, rules)
            if won is None:
                raise InconsistentLogError(
                    f"the deals stop at {list(score)}, before the end of the match"
                )
        moved = {play.seat % 2 for deal in deals for play in deal.plays}
        absent, sent = (0 in self._absent, 1 in self._absent), (0 in moved, 1 in moved)
        return Outcome(score, won, bool(self._forfeiting), absent, sent, tuple(deals))

    def _deal(self, number: int, logged: dict[str, Any]) -> DealRecord:
        start = deal = Deal.shuffled(self._plan.seed, number, self._plan.rules, self._score)
        hands = [[str(each) for each in hand] for hand in start.hands]
        expect({"hands": hands}, logged, f"deals[{number}]")
        times_ms, faults = [], {}
        for index, play in enumerate(logged["plays"]):
            try:
                if play["fault"]:
                    faults[index] = FaultKind(play["fault"])
                deal = self._play(deal, play, faults.get(index))
            except ValueError as error:
                raise InconsistentLogError(f"deals[{number}].plays[{index}]: {error}") from None
            times_ms.append(play["ms"])
        if deal.turn is not None and not self._forfeiting:
            raise InconsistentLogError(f"deals[{number}] stops after {len(deal.plays)} plays")
        points = deal.points if deal.turn is None else (0, 0)
        self._score = (self._score[0] + points[0], self._score[1] + points[1])
        dealt = (start.dealer, start.hands, start.table)
        return DealRecord(
            *dealt, points, deal.plays, tuple(times_ms), faults, *_real_times(logged["plays"])
        )

    def _play(self, deal: Deal, play: dict[str, Any], fault: FaultKind | None) -> Deal:
        if self._forfeiting:
            raise ValueError("the match was already forfeited")
        if (seat := deal.turn) is None:
            raise ValueError("the deal was already over")
        move = deal.resolve(card(play["card"]), cards(play["captured"]))
        if fault:
            if move != deal.legal[0]:
                raise ValueError(f"after a fault the referee plays {deal.legal[0]}, not {move}")
            self._faults[seat] += 1
            if fault is FaultKind.ABSENT:
                self._absent.add(seat % 2)
            if fault is FaultKind.ABSENT or self._faults[seat] >= FAULTS_TO_FORFEIT:
                self._forfeiting.add(seat % 2)
        return deal.after(move)


def _real_times(
    plays: list[dict[str, Any]],
) -> tuple[tuple[float, ...] | None, dict[int, float], dict[int, float]]:
    """If any play has them, one that lacks them is then found to differ from its record."""
    if not any("wall_ms" in play for play in plays):
        return None, {}, {}
    excused, late = (
        {index: play[name] for index, play in enumerate(plays) if play.get(name) not in unset}
        for name, unset in (("excused_ms", (None, 0)), ("late_reply_ms", (None,)))
    )
    return tuple(play.get("wall_ms", 0.0) for play in plays), excused, late


def _are_like_lists(expected: Any, found: Any) -> bool:
    """Lists of equal length whose items are worth comparing one by one."""
    both = isinstance(expected, list) and isinstance(found, list)
    return both and len(expected) == len(found) and isinstance(expected[0], dict | list)


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 100 else text[:100] + "…"
