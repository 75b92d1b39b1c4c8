import random

import pytest

from arena_core.referee.record import DealRecord, Outcome
from arena_core.referee.seat import FaultKind
from arena_server.store.packing import pack, unpack
from scopone import Deal, Rules


def random_outcome(chance, rules):
    """Every field at random, with a last deal that is cut short."""

    def pair(*choices):
        return chance.choice(choices), chance.choice(choices)

    deals = []
    for number, length in enumerate([40, 40, chance.randrange(36)]):
        start = deal = Deal.shuffled(chance.randbytes(32), number, rules)
        while deal.turn is not None and len(deal.plays) < length:
            deal = deal.after(chance.choice(deal.legal))
        ms = tuple(chance.choice([0.0, 0.1, 12.7, 7_200_000.3]) for _ in deal.plays)
        faults = {i: chance.choice(list(FaultKind)) for i in range(0, len(deal.plays), 7)}
        dealt = (start.dealer, start.hands, start.table)
        walls = chance.choice([None, ms, tuple(chance.sample(ms, len(ms)))])
        excused, late = ({i: chance.choice(ms) for i in faults if pair(0, 1)[0]} for _ in range(2))
        times = (ms, faults, walls, excused, late)
        deals.append(DealRecord(*dealt, pair(0, 3, 20), deal.plays, *times))
    ending = pair(0, 127, 128, 1003), chance.choice([0, 1, None]), chance.random() < 0.5
    return Outcome(*ending, pair(True, False), pair(True, False), tuple(deals))


@pytest.mark.parametrize("rules", ["automatic", "traditional", "traditional-10"])
def test_an_outcome_comes_back_as_it_was_packed(rules):
    chance = random.Random(1)
    for _ in range(30):
        outcome = random_outcome(chance, Rules.named(rules))
        assert unpack(pack(outcome)) == outcome


def test_a_value_that_is_cut_short_or_of_another_format_is_refused():
    packed = pack(random_outcome(random.Random(2), Rules()))
    for length in range(0, len(packed), 5):
        with pytest.raises(ValueError, match="damaged"):
            unpack(packed[:length])
    with pytest.raises(ValueError, match="format 3"):
        unpack(b"\x03" + packed[1:])


def one_deal(dealer=3, plays=b"\0"):
    return bytes([1, 0, 0, 0, 0, 1, dealer, 0, 0]) + bytes(25) + plays


DAMAGED = {
    "a third side wins": bytes([1, 0, 0, 0, 3, 0]),
    "a fifth seat deals": one_deal(dealer=4),
    "more plays than cards": one_deal(plays=bytes([41]) + bytes(82)),
    "a scopa that captures nothing": one_deal(plays=bytes([1, 0x40, 0])),
    "a time too long for a float": one_deal(plays=b"\1\0" + b"\x80" * 200 + b"\1"),
    "a real time below zero": b"\2" + one_deal(plays=bytes([1, 0, 0, 2, 1, 0, 0]))[1:],
    "an excuse for no play": b"\2" + one_deal(plays=bytes([1, 0, 0, 1, 1, 1, 9, 0]))[1:],
    "bytes after the end": one_deal() + b"\0",
}


@pytest.mark.parametrize("case", DAMAGED)
def test_a_value_that_no_match_packs_to_is_refused(case):
    assert unpack(one_deal()).deals[0].dealer == 3
    with pytest.raises(ValueError, match="damaged"):
        unpack(DAMAGED[case])
