"""The questions of the engine protocol. Each judges its answer, and offers smaller versions."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any, Final, Self, TypeAlias

from pydantic import StrictInt, TypeAdapter

from arena_cli.check.engine_positions import (
    EngineMove,
    EnginePosition,
    last_hands,
    listed,
    names,
    ruled_out,
)
from arena_core.processes.json_lines import JsonEncoder
from scopone import (
    DECK,
    Cards,
    Clock,
    Deal,
    Move,
    Rules,
    cards,
    legal_moves,
    primiera,
    tally,
    winner,
)

Ask: TypeAlias = Callable[[], Awaitable[bytes]]
"""Puts the question to the engine, and returns the line that it answers."""

_MOVES: Final = TypeAdapter(list[EngineMove])
_POSITION: Final = TypeAdapter(EnginePosition)
_POINTS: Final = TypeAdapter(tuple[StrictInt, StrictInt])
_WINNER: Final[TypeAdapter[int | None]] = TypeAdapter(StrictInt | None)

_MOST_DRAWS: Final = 150
"""A fair sampler misses one of six deals in so many draws once in 10¹¹ tries."""


class EngineQuestion(ABC):
    @abstractmethod
    def message(self) -> dict[str, Any]: ...

    @abstractmethod
    async def difference(self, ask: Ask) -> str | None:
        """How the engine departs from the referee, if it does. Raises `ValidationError`."""

    @abstractmethod
    def __str__(self) -> str: ...

    def smaller(self) -> Iterator[Self]:
        """Questions that are one step simpler, and that an engine must also get right."""
        return iter(())

    def line(self) -> str:
        return json.dumps(self.message(), separators=(",", ":"))


@dataclass(frozen=True)
class LegalQuestion(EngineQuestion):
    rules: Rules
    hand: Cards
    table: Cards
    plainer: Sequence[Rules] = ()
    """Rules under which a difference would be easier to follow, the plainest first."""

    def message(self) -> dict[str, Any]:
        rules, hand, table = asdict(self.rules), names(self.hand), names(self.table)
        return {"ask": "legal", "rules": rules, "hand": hand, "table": table}

    async def difference(self, ask: Ask) -> str | None:
        theirs = [Move(each.card, each.captured) for each in _MOVES.validate_json(await ask())]
        ours = legal_moves(self.hand, self.table, self.rules)
        if Counter(theirs) == Counter(ours):
            return None
        answered, expected = ("; ".join(map(str, moves)) or "none" for moves in (theirs, ours))
        return f"Its legal moves are: {answered}. The referee's are: {expected}."

    def smaller(self) -> Iterator[Self]:
        for gone in _ones_and_twos(self.hand | self.table):
            if self.hand - gone:
                yield replace(self, hand=self.hand - gone, table=self.table - gone)
        for place, rules in enumerate(self.plainer):
            if len(self.hand) <= rules.hand_size:
                yield replace(self, rules=rules, plainer=self.plainer[:place])

    def __str__(self) -> str:
        return f"{self.rules}; hand {self.hand}; table {listed(self.table)}"


@dataclass(frozen=True)
class PlayQuestion(EngineQuestion):
    rules: Rules
    position: EnginePosition
    move: Move

    def message(self) -> dict[str, Any]:
        return {
            "ask": "play",
            "rules": asdict(self.rules),
            "position": _POSITION.dump_python(self.position),
            "move": {"card": str(self.move.card), "captured": names(self.move.captured)},
        }

    async def difference(self, ask: Ask) -> str | None:
        theirs = _POSITION.validate_json(await ask())
        return _contrast(theirs, self.position.after(self.move, self.rules))

    def smaller(self) -> Iterator[Self]:
        position, (played, _) = self.position, self.move
        spare = [hand - Cards(played.bit) for hand in position.hands]
        rounds = [cards(map(max, spare))] if all(spare) else []
        for gone in [*rounds, *_ones_and_twos(position.table)]:
            simpler = position.put_away(gone)
            for move in simpler.legal(self.rules):
                if move.card is played:
                    yield replace(self, position=simpler, move=move)
        if any(position.scope):
            yield replace(self, position=replace(position, scope=(0, 0)))

    def __str__(self) -> str:
        position = self.position
        hands = " | ".join(map(listed, position.hands))
        return (
            f"{self.rules}; hands {hands}; table {listed(position.table)}; "
            f"seat {position.turn} plays {self.move}"
        )


@dataclass(frozen=True)
class PointsQuestion(EngineQuestion):
    piles: tuple[Cards, Cards]
    scope: tuple[int, int]

    def message(self) -> dict[str, Any]:
        return {"ask": "points", "piles": list(map(names, self.piles)), "scope": self.scope}

    async def difference(self, ask: Ask) -> str | None:
        theirs, ours = _POINTS.validate_json(await ask()), tally(self.piles, self.scope)
        if theirs == (ours[0].total, ours[1].total):
            return None
        items = ", ".join(
            f"{name} {a}-{b}" for name, a, b in zip(ours[0]._fields, *ours, strict=True)
        )
        first, second = (primiera(pile) or "none" for pile in self.piles)
        return (
            f"It scores {theirs[0]}-{theirs[1]}. The referee scores "
            f"{ours[0].total}-{ours[1].total}: {items}. The primiere are {first} and {second}."
        )

    def smaller(self) -> Iterator[Self]:
        if any(self.scope):
            yield replace(self, scope=(0, 0))
        first, second = self.piles
        for moved in _ones_and_twos(min(self.piles, key=len)):
            yield replace(
                self, piles=(Cards(first.bits ^ moved.bits), Cards(second.bits ^ moved.bits))
            )

    def __str__(self) -> str:
        side = int(len(self.piles[1]) < len(self.piles[0]))
        pile = self.piles[side]
        return (
            f"side {side} has {pile or 'nothing'}, and side {1 - side} the other "
            f"{len(DECK) - len(pile)} cards; scope {self.scope[0]}-{self.scope[1]}"
        )


@dataclass(frozen=True)
class WinnerQuestion(EngineQuestion):
    rules: Rules
    score: tuple[int, int]

    def message(self) -> dict[str, Any]:
        return {"ask": "winner", "rules": asdict(self.rules), "score": self.score}

    async def difference(self, ask: Ask) -> str | None:
        theirs, ours = _WINNER.validate_json(await ask()), winner(self.score, self.rules)
        if theirs == ours:
            return None
        answered, expected = (
            "nobody" if side is None else f"side {side}" for side in (theirs, ours)
        )
        return f"It says that {answered} has won. The referee says that {expected} has."

    def __str__(self) -> str:
        return f"target {self.rules.target}; score {self.score[0]}-{self.score[1]}"


@dataclass(frozen=True)
class SampleQuestion(EngineQuestion):
    """The engine sees only the view of the seat to move."""

    deal: Deal

    @property
    def _seat(self) -> int:
        assert self.deal.turn is not None
        return self.deal.turn

    def message(self) -> dict[str, Any]:
        # The view exactly as a turn has it.
        view, encoder = self.deal.view(self._seat), JsonEncoder("", self._seat)
        return {
            "ask": "sample",
            "view": json.loads(encoder.turn(0, Clock(0, 0), view))["turn"]["view"],
        }

    async def difference(self, ask: Ask) -> str | None:
        drawn, view = _POSITION.validate_json(await ask()), self.deal.view(self._seat)
        deals = f"It deals {' | '.join(map(listed, drawn.hands))}"
        try:
            imagined = Deal.imagined(view, drawn.hands)
        except ValueError as error:
            return f"{deals}, but {error}."
        for seat, hand in enumerate(drawn.hands):
            for held, number in ruled_out(view, seat).items():
                if held in hand:
                    return (
                        f"{deals}, but seat {seat} can't hold {held}: "
                        f"at play {number} it would have had to capture with it."
                    )
        return _contrast(drawn, EnginePosition.of(imagined))

    def __str__(self) -> str:
        view = self.deal.view(self._seat)
        return (
            f"{view.rules}; seat {view.seat}, play {len(view.plays) + 1}; hand {view.hand}; "
            f"table {listed(view.table)}; unseen {view.unseen or 'none'}"
        )


class EveryDealQuestion(SampleQuestion):
    """Asked again and again, with one card in each hand, until every possible deal has come up."""

    async def difference(self, ask: Ask) -> str | None:
        missing = list(last_hands(self.deal.view(self._seat)))
        for _ in range(_MOST_DRAWS):
            drawn = _POSITION.validate_json(await ask())
            if not (missing := [hands for hands in missing if hands != drawn.hands]):
                return None
        hands = " | ".join(map(listed, missing[0]))
        return f"In {_MOST_DRAWS} samples it never deals {hands}, which fits the view."


def _ones_and_twos(held: Cards) -> Iterator[Cards]:
    """Pairs as well, since taking one card from a sum may hide a difference that two don't."""
    return (cards(some) for size in (1, 2) for some in combinations(held, size))


def _contrast(theirs: EnginePosition, ours: EnginePosition) -> str | None:
    if theirs == ours:
        return None
    answered = theirs.parts()
    return " ".join(
        f"It gives {part} as {answered[part]}; the referee has {expected}."
        for part, expected in ours.parts().items()
        if answered[part] != expected
    )
