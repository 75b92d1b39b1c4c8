"""A match's outcome as one small value. It is read without replaying the match.

Format 2, where a number is an unsigned LEB128 and a set of cards is 5 bytes, little-endian:

    outcome  format, flags, score of each side, winner (2: none), count of deals, deals
    flags    bit 0 forfeit, bits 1-2 absent by side, bits 3-4 sent a turn by side
    deal     dealer, points of each side, four hands, table, count of plays, plays, walls,
             excused times, times of late replies
    play     a byte (card index, bit 6 scopa, bit 7 captures), the captured set if any,
             then tenths of a millisecond * 8 + fault
    walls    0 if unknown, 1 if each equals its play's time, or else 2 and then each play's
             difference in tenths, in zigzag encoding
    times    a count, then for each the play's index and tenths of a millisecond

Format 1, written up to 0.1.1, has deals that end after their plays.
"""

from arena_core.referee.record import DealRecord, Outcome
from arena_core.referee.seat import FaultKind
from scopone import DECK, NO_CARDS, Cards, Play

_FORMAT = 2
_NO_WALLS, _SAME_WALLS, _LISTED_WALLS = range(3)
_FAULTS = (None, FaultKind.TIMEOUT, FaultKind.ILLEGAL, FaultKind.CRASH, FaultKind.ABSENT)
_FAULT_CODES = {kind: code for code, kind in enumerate(_FAULTS)}
_SCOPA, _CAPTURES, _NO_WINNER = 0x40, 0x80, 2
_NUMBER_BITS = 49
_DAMAGED = "a stored match is damaged"


def pack(outcome: Outcome) -> bytes:
    packed = bytearray()

    def put(*numbers: int) -> None:
        for number in numbers:
            while number >= 0x80:
                packed.append(number & 0x7F | 0x80)
                number >>= 7
            packed.append(number)

    flags = (outcome.forfeit, *outcome.absent, *outcome.sent)
    put(_FORMAT, sum(flag << bit for bit, flag in enumerate(flags)), *outcome.score)
    put(_NO_WINNER if outcome.winner is None else outcome.winner, len(outcome.deals))
    for deal in outcome.deals:
        put(deal.dealer, *deal.points)
        for cards in (*deal.hands, deal.table):
            packed += cards.bits.to_bytes(5, "little")
        put(len(deal.plays))
        for index, (_, card, captured, scopa) in enumerate(deal.plays):
            if captured.bits:
                packed.append(card.index | _SCOPA * scopa | _CAPTURES)
                packed += captured.bits.to_bytes(5, "little")
            else:
                packed.append(card.index)
            put(round(deal.ms[index] * 10) << 3 | _FAULT_CODES[deal.faults.get(index)])
        put(*_walls(deal))
        for times in (deal.excused_ms, deal.late_reply_ms):
            put(len(times))
            for index, ms in times.items():
                put(index, round(ms * 10))
    return bytes(packed)


def _walls(deal: DealRecord) -> list[int]:
    if deal.wall_ms is None:
        return [_NO_WALLS]
    if deal.wall_ms == deal.ms:
        return [_SAME_WALLS]
    pairs = zip(deal.wall_ms, deal.ms, strict=True)
    differences = (round(wall_ms * 10) - round(ms * 10) for wall_ms, ms in pairs)
    return [_LISTED_WALLS, *(2 * each if each >= 0 else -2 * each - 1 for each in differences)]


def unpack(packed: bytes) -> Outcome:
    """Raises ValueError if this is no packed outcome."""
    reader = _Reader(packed)
    try:
        if (found := reader.number()) not in (1, _FORMAT):
            raise ValueError(f"a match is stored in format {found}, which this version can't read")
        flags = reader.number()
        forfeit, absent_0, absent_1, sent_0, sent_1 = (bool(flags >> bit & 1) for bit in range(5))
        score, winner = (reader.number(), reader.number()), reader.below(_NO_WINNER + 1)
        deals = tuple(_unpack_deal(reader, found) for _ in range(reader.number()))
    except IndexError:
        raise ValueError(_DAMAGED) from None
    if not reader.at_end():
        raise ValueError(_DAMAGED)
    won = None if winner == _NO_WINNER else winner
    return Outcome(score, won, forfeit, (absent_0, absent_1), (sent_0, sent_1), deals)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def byte(self) -> int:
        self._at += 1
        return self._data[self._at - 1]

    def number(self) -> int:
        number = shift = 0
        while (byte := self.byte()) >= 0x80:
            number |= (byte & 0x7F) << shift
            shift += 7
            if shift >= _NUMBER_BITS:
                raise ValueError(_DAMAGED)
        return number | byte << shift

    def below(self, limit: int) -> int:
        if (number := self.number()) >= limit:
            raise ValueError(_DAMAGED)
        return number

    def at_end(self) -> bool:
        return self._at == len(self._data)

    def cards(self) -> Cards:
        self._at += 5
        return Cards(int.from_bytes(self._data[self._at - 5 : self._at], "little"))


def _unpack_deal(reader: _Reader, format: int) -> DealRecord:
    dealer, points = reader.below(4), (reader.number(), reader.number())
    hands, table = tuple(reader.cards() for _ in range(4)), reader.cards()
    plays, ms, faults = [], [], {}
    for index in range(reader.below(len(DECK) + 1)):
        head = reader.byte()
        captured = reader.cards() if head & _CAPTURES else NO_CARDS
        if head & (_SCOPA | _CAPTURES) and not captured:
            raise ValueError(_DAMAGED)
        seat = (dealer + 1 + index) % 4
        plays.append(Play(seat, DECK[head % _SCOPA], captured, bool(head & _SCOPA)))
        tenths, code = divmod(reader.number(), 8)
        ms.append(tenths / 10)
        if fault := _FAULTS[code]:
            faults[index] = fault
    played = (dealer, hands, table, points, tuple(plays), tuple(ms), faults)
    if format == 1:
        return DealRecord(*played)
    wall_ms = _unpack_walls(reader, ms)
    excused_ms, late_reply_ms = (
        {reader.below(len(plays)): reader.number() / 10 for _ in range(reader.number())}
        for _ in range(2)
    )
    return DealRecord(*played, wall_ms, excused_ms, late_reply_ms)


def _unpack_walls(reader: _Reader, times_ms: list[float]) -> tuple[float, ...] | None:
    if (kind := reader.below(_LISTED_WALLS + 1)) != _LISTED_WALLS:
        return tuple(times_ms) if kind == _SAME_WALLS else None
    walls_ms = []
    for ms in times_ms:
        half, negative = divmod(reader.number(), 2)
        if (tenths := round(ms * 10) + (-half - 1 if negative else half)) < 0:
            raise ValueError(_DAMAGED)
        walls_ms.append(tenths / 10)
    return tuple(walls_ms)
