"""The stdio messages as the values that a bot gets, and its answers as replies."""

import json
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, Final, TypeAlias

from arena.players import Answer
from arena.results import DealResult, Fault, MatchResult
from scopone import DECK, Card, Cards, Clock, Move, Play, Rules, Tally, View

Json: TypeAlias = dict[str, Any]

_CARDS: Final = {str(card): card for card in DECK}
_BITS: Final = {name: card.bit for name, card in _CARDS.items()}


class _JsonView(View):
    """Decodes each field when it is first read: most bots never read the costly `plays`."""

    _turn: Json
    _view: Json

    @cached_property
    def hand(self) -> Cards:
        return _cards(self._view["hand"])

    @cached_property
    def table(self) -> Cards:
        return _cards(self._view["table"])

    @cached_property
    def rules(self) -> Rules:
        sent = self._view["rules"]
        switches = sent["take_all"], sent["figure_sums"], sent["must_capture"]
        return _rules(*switches, sent["hand_size"], sent["target"])

    @cached_property
    def plays(self) -> tuple[Play, ...]:
        return _plays(self._view["plays"])

    @cached_property
    def legal(self) -> tuple[Move, ...]:
        return tuple([_move(move["card"], *move["captured"]) for move in self._view["legal"]])

    @cached_property
    def clock(self) -> Clock:
        return Clock(self._turn["move_ms"], self._turn["bank_ms"])


def read_view(turn: Json) -> View:
    # `__init__` is left as View's own, which `dataclasses.replace` relies on.
    view = object.__new__(_JsonView)
    sent = turn["view"]
    view.__dict__.update(
        _turn=turn, _view=sent, seat=sent["seat"], dealer=sent["dealer"], score=tuple(sent["score"])
    )
    return view


def read_deal_result(sent: Json) -> DealResult:
    first, second = (
        Tally(side["carte"], side["denari"], side["settebello"], side["primiera"], side["scope"])
        for side in sent["tally"]
    )
    return DealResult(
        match_id=sent["match_id"],
        seat=sent["seat"],
        deal=sent["deal"],
        points=tuple(sent["points"]),
        tally=(first, second),
        score=tuple(sent["score"]),
        plays=_plays(sent["plays"]),
    )


def read_match_result(sent: Json) -> MatchResult:
    score = tuple(sent["score"])
    return MatchResult(sent["match_id"], sent["seat"], score, sent["winner"], sent["forfeit"])


def read_fault(sent: Json) -> Fault:
    return Fault(sent["match_id"], sent["seat"], sent["kind"], sent["detail"], sent["count"])


def reply_line(turn_id: int, answer: Answer) -> bytes:
    return b'{"reply":{"id":%d,%s}}\n' % (turn_id, _reply_fields(answer))


@lru_cache(1 << 13)
def _reply_fields(answer: Answer) -> bytes:
    fields: Json
    if isinstance(answer, Move):
        fields = {"card": str(answer.card), "captured": [str(card) for card in answer.captured]}
    elif isinstance(answer, Card):
        fields = {"card": str(answer)}
    else:
        fields = {"error": answer.reason}
    return json.dumps(fields, separators=(",", ":"))[1:-1].encode()


def _plays(sent: Iterable[Json]) -> tuple[Play, ...]:
    return tuple([_play(p["seat"], p["scopa"], p["card"], *p["captured"]) for p in sent])


# The same few moves and plays recur.
@lru_cache(1 << 13)
def _move(card: str, *captured: str) -> Move:
    return Move(_CARDS[card], _cards(captured))


@lru_cache(1 << 14)
def _play(seat: int, scopa: bool, card: str, *captured: str) -> Play:
    return Play(seat, _CARDS[card], _cards(captured), scopa)


_rules: Final = lru_cache(64)(Rules)


def _cards(names: Iterable[str]) -> Cards:
    return Cards(sum(map(_BITS.__getitem__, names)))
