"""A seat's messages as lines of JSON: the proto's messages, with every field present."""

import json
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from arena_core.referee.seat import DealEnded, Faulted, FinalScore, Notice
from scopone import DECK, Cards, Clock, Play, Rules, View

_CACHED = 1 << 14
_QUOTED = [f'"{card}"' for card in DECK]


class JsonEncoder:
    """Encodes for one seat of one match, from cached pieces. It is given only views."""

    def __init__(self, match_id: str, seat: int) -> None:
        self._own = {"match_id": match_id, "seat": seat}
        self._match_id = json.dumps(match_id)
        self._plays: list[str] = []

    def turn(self, turn_id: int, clock: Clock, view: View) -> bytes:
        if len(view.plays) < 4:  # the seat's first turn of a deal
            self._plays.clear()
        self._plays += map(_play, view.plays[len(self._plays) :])
        legal = ",".join(
            [
                f'{{"card":{_QUOTED[c.index]},"captured":{_cards(taken.bits)}}}'
                for c, taken in view.legal
            ]
        )
        return (
            f'{{"turn":{{"id":{turn_id},"match_id":{self._match_id},'
            f'"move_ms":{clock.move_ms},"bank_ms":{clock.bank_ms},'
            f'"view":{{"seat":{view.seat},"dealer":{view.dealer},'
            f'"score":[{view.score[0]},{view.score[1]}],'
            f'"hand":{_cards(view.hand.bits)},"table":{_cards(view.table.bits)},'
            f'"rules":{_rules(view.rules)},"plays":[{",".join(self._plays)}],'
            f'"legal":[{legal}]}}}}}}\n'
        ).encode()

    def notice(self, notice: Notice) -> bytes:
        match notice:
            case DealEnded(deal, tally, score, plays):
                points, kinds = [side.total for side in tally], [side._asdict() for side in tally]
                head = _compact({**self._own, "deal": deal, "points": points, "tally": kinds})
                tail = f'"score":{_compact(score)},"plays":[{",".join(map(_play, plays))}]'
                line = f'{{"deal_result":{head[:-1]},{tail}}}}}'
            case FinalScore():
                line = _compact({"match_result": self._own | vars(notice)})
            case Faulted(kind, detail, faults):
                fault = {"kind": kind, "detail": detail, "count": faults}
                line = _compact({"fault": self._own | fault})
        return f"{line}\n".encode()


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


@lru_cache(maxsize=_CACHED)
def _cards(bits: int) -> str:
    return f"[{','.join([_QUOTED[card.index] for card in Cards(bits)])}]"


def _play(play: Play) -> str:
    seat, card, captured, scopa = play
    return (
        f'{{"seat":{seat},"card":{_QUOTED[card.index]},"captured":{_cards(captured.bits)},'
        f'"scopa":{"true" if scopa else "false"}}}'
    )


@lru_cache(maxsize=64)
def _rules(rules: Rules) -> str:
    return _compact(asdict(rules))
