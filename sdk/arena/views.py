"""The play stream's messages as the values that a bot gets, and its answers as replies."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Final

from arena.players import Answer
from arena.results import DealResult, Fault, MatchResult
from arena.v1 import game_pb2, play_pb2
from scopone import DECK, Card, Cards, Clock, Move, Play, Rules, Tally, View

_NAMES: Final = tuple(map(str, DECK))
_CARDS: Final = dict(zip(_NAMES, DECK, strict=True))
_BITS: Final = {name: card.bit for name, card in _CARDS.items()}


class _ProtobufView(View):
    """Decodes each field when it is first read: most bots never read the costly `plays`."""

    _turn: play_pb2.Turn
    _view: game_pb2.View

    @cached_property
    def seat(self) -> int:
        return self._view.seat

    @cached_property
    def dealer(self) -> int:
        return self._view.dealer

    @cached_property
    def score(self) -> tuple[int, int]:
        return _pair(self._view.score)

    @cached_property
    def hand(self) -> Cards:
        return _cards(self._view.hand[:])

    @cached_property
    def table(self) -> Cards:
        return _cards(self._view.table[:])

    @cached_property
    def rules(self) -> Rules:
        sent = self._view.rules
        return _rules(
            sent.take_all, sent.figure_sums, sent.must_capture, sent.hand_size, sent.target
        )

    @cached_property
    def plays(self) -> tuple[Play, ...]:
        return _plays(self._view.plays)

    @cached_property
    def legal(self) -> tuple[Move, ...]:
        return tuple([_move(move.SerializeToString()) for move in self._view.legal[:]])

    @cached_property
    def clock(self) -> Clock:
        return Clock(self._turn.move_ms, self._turn.bank_ms)


def read_view(turn: play_pb2.Turn) -> View:
    # `__init__` is left as View's own, which `dataclasses.replace` relies on.
    view = object.__new__(_ProtobufView)
    own = view.__dict__
    own["_turn"] = turn
    own["_view"] = turn.view
    return view


def read_deal_result(sent: play_pb2.DealResult) -> DealResult:
    first, second = (
        Tally(side.carte, side.denari, side.settebello, side.primiera, side.scope)
        for side in sent.tally
    )
    return DealResult(
        match_id=sent.match_id,
        seat=sent.seat,
        deal=sent.deal,
        points=_pair(sent.points),
        tally=(first, second),
        score=_pair(sent.score),
        plays=_plays(sent.plays),
    )


def read_match_result(sent: play_pb2.MatchResult) -> MatchResult:
    winner = sent.winner if sent.HasField("winner") else None
    return MatchResult(sent.match_id, sent.seat, _pair(sent.score), winner, sent.forfeit)


def read_fault(sent: play_pb2.Fault) -> Fault:
    return Fault(sent.match_id, sent.seat, sent.kind, sent.detail, sent.count)


def write_reply(reply: play_pb2.Reply, turn_id: int, answer: Answer) -> None:
    reply.id = turn_id
    if isinstance(answer, Move):
        reply.card = _NAMES[answer.card.index]
        if answer.captured.bits:
            reply.captured.extend([_NAMES[card.index] for card in answer.captured])
    elif isinstance(answer, Card):
        reply.card = _NAMES[answer.index]
    else:
        reply.error = answer.reason


# Throughout, `[:]` copies a repeated field in one call, which is faster than iterating over it.
def _plays(sent: Sequence[game_pb2.Play]) -> tuple[Play, ...]:
    return tuple([_play(play.SerializeToString()) for play in sent[:]])


# The same few moves and plays recur, and a message's bytes are cheaper to get than its fields.
@lru_cache(1 << 13)
def _move(encoded: bytes) -> Move:
    sent = game_pb2.Move.FromString(encoded)
    return Move(_CARDS[sent.card], _cards(sent.captured[:]))


@lru_cache(1 << 14)
def _play(encoded: bytes) -> Play:
    sent = game_pb2.Play.FromString(encoded)
    return Play(sent.seat, _CARDS[sent.card], _cards(sent.captured[:]), sent.scopa)


_rules: Final = lru_cache(64)(Rules)


def _cards(names: Iterable[str]) -> Cards:
    return Cards(sum(map(_BITS.__getitem__, names)))


def _pair(by_side: Sequence[int]) -> tuple[int, int]:
    return by_side[0], by_side[1]
