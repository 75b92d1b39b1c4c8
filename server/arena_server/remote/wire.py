"""A seat's messages as protobuf bytes, each ready to be joined into a frame.

Turns are the hot path. Protobuf fields may be concatenated, so a turn is put together from cached
pieces, and a seat's earlier plays are never encoded twice.
"""

from functools import lru_cache

from arena.messages import to_message
from arena.v1 import game_pb2, play_pb2
from arena_core.referee.seat import DealEnded, Faulted, FinalScore, Notice
from scopone import DECK, Cards, Clock, Play, Rules, View

_CACHED = 1 << 14


class WireEncoder:
    """Encodes for one seat of one match. It is given views, so it can leak nothing."""

    def __init__(self, match_id: str, seat: int) -> None:
        self._match_id = match_id
        self._seat = seat
        self._match_field = play_pb2.Turn(match_id=match_id).SerializeToString()
        self._deal_so_far = b""
        self._plays_encoded = 0

    def turn(self, turn_id: int, clock: Clock, view: View) -> bytes:
        if len(view.plays) < 4:  # the seat's first turn of a deal
            self._deal_so_far = _deal_fields(view.seat, view.dealer, view.score, view.rules)
            self._plays_encoded = 0
        for play in view.plays[self._plays_encoded :]:
            self._deal_so_far += _play(play.seat, play.card.index, play.captured.bits, play.scopa)
        self._plays_encoded = len(view.plays)
        body = self._deal_so_far + _hand_field(view.hand.bits) + _cards_field(5, view.table.bits)
        for move in view.legal:
            body += _legal_field(move.card.index, move.captured.bits)
        head = _id_field(turn_id) + self._match_field + _clock_fields(clock)
        turn_prefix, view_prefix = _prefixes(len(head), len(body))
        return turn_prefix + head + view_prefix + body

    def notice(self, notice: Notice) -> bytes:
        own = {"match_id": self._match_id, "seat": self._seat}
        match notice:
            case DealEnded():
                head = play_pb2.DealResult(
                    match_id=self._match_id, seat=self._seat
                ).SerializeToString()
                return _field(1, _field(2, head + _deal_result_fields(notice)))
            case FinalScore():
                result = to_message(play_pb2.MatchResult, **own, **vars(notice))
                return framed(play_pb2.ArenaMessage(match_result=result))
            case Faulted(kind, detail, faults):
                fault = to_message(play_pb2.Fault, **own, kind=kind, detail=detail, count=faults)
                return framed(play_pb2.ArenaMessage(fault=fault))


def framed(message: play_pb2.ArenaMessage) -> bytes:
    """A message as an entry of `PlayResponse.messages`."""
    return _field(1, message.SerializeToString())


@lru_cache(maxsize=_CACHED)
def _varint(number: int) -> bytes:
    digits = bytearray()
    while number >= 0x80:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    digits.append(number)
    return bytes(digits)


def _field(number: int, payload: bytes) -> bytes:
    """A length-delimited field whose number is below 16."""
    return _varint(number << 3 | 2) + _varint(len(payload)) + payload


def _id_field(turn_id: int) -> bytes:
    """Ids count up, so all but their lowest seven bits are usually in the cache."""
    if turn_id < 0x80:
        return b"\x08" + _varint(turn_id)
    return b"\x08%c%b" % (turn_id & 0x7F | 0x80, _varint(turn_id >> 7))


@lru_cache(maxsize=_CACHED)
def _prefixes(head: int, view: int) -> tuple[bytes, bytes]:
    """The tags and lengths that go before a turn's first `head` bytes, and before its view."""
    view_prefix = b"\x2a" + _varint(view)
    turn = head + len(view_prefix) + view
    turn_prefix = b"\x0a" + _varint(turn)
    message_prefix = b"\x0a" + _varint(len(turn_prefix) + turn)
    return message_prefix + turn_prefix, view_prefix


def _hand_field(bits: int) -> bytes:
    """Hands seldom repeat, but their quarters do."""
    return (
        _cards_field(4, bits & 0x3FF)
        + _cards_field(4, bits & 0x3FF << 10)
        + _cards_field(4, bits & 0x3FF << 20)
        + _cards_field(4, bits & 0x3FF << 30)
    )


@lru_cache(maxsize=_CACHED)
def _cards_field(number: int, bits: int) -> bytes:
    entries = _card_entries(number)
    return b"".join([entries[card.index] for card in Cards(bits)])


@lru_cache(maxsize=16)
def _card_entries(number: int) -> list[bytes]:
    return [_field(number, str(card).encode()) for card in DECK]


@lru_cache(maxsize=_CACHED)
def _legal_field(card: int, captured: int) -> bytes:
    return _field(8, _card_entries(1)[card] + _cards_field(2, captured))


def _plays_field(plays: tuple[Play, ...]) -> bytes:
    """Plays as field 7, which they are in both a view and a deal's result."""
    return b"".join([_play(s, card.index, taken.bits, scopa) for s, card, taken, scopa in plays])


@lru_cache(maxsize=_CACHED)
def _play(seat: int, card: int, captured: int, scopa: bool) -> bytes:
    fields = b"\x08" + _varint(seat) + _card_entries(2)[card] + _cards_field(3, captured)
    return _field(7, fields + b"\x20\x01" * scopa)


@lru_cache(maxsize=_CACHED)
def _clock_fields(clock: Clock) -> bytes:
    return play_pb2.Turn(move_ms=clock.move_ms, bank_ms=clock.bank_ms).SerializeToString()


@lru_cache(maxsize=_CACHED)
def _deal_fields(seat: int, dealer: int, score: tuple[int, int], rules: Rules) -> bytes:
    view = to_message(game_pb2.View, seat=seat, dealer=dealer, score=score, rules=rules)
    return view.SerializeToString()


@lru_cache(maxsize=1)  # the four seats are told one after another
def _deal_result_fields(ended: DealEnded) -> bytes:
    result = play_pb2.DealResult(
        deal=ended.deal,
        points=[side.total for side in ended.tally],
        tally=[game_pb2.Tally(**side._asdict()) for side in ended.tally],
        score=ended.score,
    )
    return result.SerializeToString() + _plays_field(ended.plays)
