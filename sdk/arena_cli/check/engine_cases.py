"""What an engine is asked. Each list is the same on every run, and has its smallest cases first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from random import Random
from typing import Final

from arena_cli.check.engine_positions import EnginePosition
from arena_cli.check.engine_questions import (
    EveryDealQuestion,
    LegalQuestion,
    PlayQuestion,
    PointsQuestion,
    SampleQuestion,
    WinnerQuestion,
)
from scopone import ALL_CARDS, DECK, RULE_SETS, Cards, Deal, Rules, cards, primiera

_COMBINATIONS: Final = [
    Rules(take_all, figure_sums, must_capture, hand_size)
    for take_all, figure_sums, must_capture in product((True, False), repeat=3)
    for hand_size in (9, 10)
]
EVERY_RULES: Final = tuple(dict.fromkeys([*RULE_SETS.values(), *_COMBINATIONS]))
"""The named sets come first, so that a difference is shown under one of them if it can be."""

# These are shared among the rule sets, so that one set alone is tested more deeply.
_TABLES: Final = 2400
_DEALS: Final = 32
_ENDINGS: Final = 96

_PILES: Final = 400
_CLOSE_PRIMIERA: Final = 2


def legal_cases(rule_sets: Sequence[Rules]) -> list[LegalQuestion]:
    random = Random(0)
    cases = []
    for place, rules in enumerate(rule_sets):
        for _ in range(_TABLES // len(rule_sets)):
            table = _table(random)
            hand = random.sample(list(ALL_CARDS - table), random.randint(1, rules.hand_size))
            cases.append(LegalQuestion(rules, cards(hand), table, rule_sets[:place]))
    return sorted(cases, key=lambda case: (len(case.table), len(case.hand)))


def play_cases(rule_sets: Sequence[Rules]) -> list[PlayQuestion]:
    random = Random(0)
    cases = [
        PlayQuestion(deal.rules, EnginePosition.of(deal), random.choice(deal.legal))
        for deal in _positions(rule_sets)
    ]
    cases += [last for case in cases for last in _clearing_last_play(case)]
    return sorted(
        cases, key=lambda case: sum(map(len, (*case.position.hands, case.position.table)))
    )


def points_cases(rule_sets: Sequence[Rules]) -> list[PointsQuestion]:
    """No switch changes the scoring. Half have primiere so close that each card's value tells."""
    random = Random(0)
    splits = _splits(random)
    close = (piles for piles in splits if _is_close(piles))
    cases = [
        PointsQuestion(next(source), (random.randrange(3), random.randrange(3)))
        for source in (splits, close) * _PILES
    ]
    return sorted(cases, key=lambda case: min(map(len, case.piles)))


def winner_cases(rule_sets: Sequence[Rules]) -> list[WinnerQuestion]:
    rules = rule_sets[0]
    targets = (rules.target,) if len(rule_sets) == 1 else (rules.target, 1, 21, 1000)
    return [
        WinnerQuestion(replace(rules, target=target), (first, second))
        for target in targets
        for first, second in product(
            sorted({0, target - 1, target, target + 1, target + 2}), repeat=2
        )
    ]


def sample_cases(rule_sets: Sequence[Rules]) -> list[SampleQuestion]:
    return [SampleQuestion(deal) for deal in sorted(_positions(rule_sets), key=_cards_held)]


def every_deal_cases(rule_sets: Sequence[Rules]) -> list[EveryDealQuestion]:
    deals = _positions(rule_sets, _ENDINGS)
    return [EveryDealQuestion(deal) for deal in deals if _cards_held(deal) == 4]


def _table(random: Random) -> Cards:
    """Only the first four cards can repeat a value. Low ones are favoured, as they make sums."""
    table = random.sample(DECK[: random.choice((8, 16, 24, 40))], random.randint(0, 4))
    absent = sorted(set(range(1, 11)) - {each.value for each in table})
    for value in random.sample(absent, random.randint(0, 6)):
        table.append(DECK[4 * (value - 1) + random.randrange(4)])
    return cards(table)


def _positions(rule_sets: Sequence[Rules], deals: int = _DEALS) -> Iterator[Deal]:
    """Every turn of some deals that are played at random."""
    random = Random(0)
    for index, rules in enumerate(rule_sets):
        for number in range(deals // len(rule_sets)):
            deal = Deal.shuffled(f"engine {index}", index + number, rules)
            while deal.legal:
                yield deal
                deal = deal.after(random.choice(deal.legal))


def _cards_held(deal: Deal) -> int:
    return sum(map(len, deal.hands))


def _clearing_last_play(case: PlayQuestion) -> Iterator[PlayQuestion]:
    """If this is a last play that captures: the same, with nothing else on the table."""
    position, captured = case.position, case.move.captured
    if captured and sum(map(len, position.hands)) == 1:
        yield replace(case, position=position.put_away(position.table - captured))


def _splits(random: Random) -> Iterator[tuple[Cards, Cards]]:
    """The deck in two piles. A suit may go evenly, mostly one way, or all one way."""
    while True:
        shares = random.choices((0, 0.15, 0.5, 0.85, 1), (1, 4, 4, 4, 1), k=4)
        first = cards(each for each in DECK if random.random() < shares[each.index % 4])
        yield first, ALL_CARDS - first


def _is_close(piles: tuple[Cards, Cards]) -> bool:
    first, second = map(primiera, piles)
    return first is not None and second is not None and abs(first - second) <= _CLOSE_PRIMIERA
