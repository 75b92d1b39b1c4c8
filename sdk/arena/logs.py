"""A log's matches as values, with each decision as its seat saw it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError

from arena import log_lines
from arena.values import Standing
from scopone import Clock, Deal, Move, Rules, View, card, cards


@dataclass(frozen=True)
class Decision:
    """A move that a bot made. `deal` counts from 0 in the match, and `play` from 0 in the deal."""

    bot: str
    deal: int
    play: int
    view: View
    move: Move
    ms: float
    """The time that it was charged."""

    @property
    def forced(self) -> bool:
        return len(self.view.legal) == 1


@dataclass(frozen=True, kw_only=True)
class RecordedMatch:
    """A match of a log. Pairs are by side."""

    id: str
    tournament: str
    round: int
    board: int
    half: int
    entrants: tuple[str, str]
    seats: tuple[str, str, str, str]
    rules: Rules
    seed: str
    score: tuple[int, int]
    winner: int | None
    """A side, or None if both forfeited."""
    forfeit: bool
    deals: tuple[Deal, ...] = field(repr=False)
    """Each as it was dealt, with every hand showing."""
    decisions: tuple[Decision, ...] = field(repr=False)
    """In order. A move that the referee made after a fault is nobody's decision."""


class _LoggedPlay(BaseModel):
    card: str
    captured: list[str]
    ms: float
    fault: str


class _LoggedDeal(BaseModel):
    dealer: int
    hands: list[list[str]]
    table: list[str]
    plays: list[_LoggedPlay]


class _LoggedClock(BaseModel):
    move_ms: int
    bank_ms: int


class _MatchLine(BaseModel):
    id: str
    tournament: str
    round: int
    board: int
    half: int
    entrants: tuple[str, str]
    seats: tuple[str, str, str, str]
    rules: Rules
    seed: str
    score: tuple[int, int]
    winner: int | None
    forfeit: bool
    deals: list[_LoggedDeal]
    timing: _LoggedClock | None = None


class _TournamentLine(BaseModel):
    settings: _LoggedClock
    standings: tuple[Standing, ...]


def read_log(path: str | os.PathLike[str]) -> Iterator[RecordedMatch]:
    """The matches of a log, plain or gzip, one at a time. Raises `InvalidError` at a bad line.

    Every move must be legal. Whether the log is true is for `arena verify` to say.
    """
    file, clock = Path(path), None
    for number, data in log_lines.read_known_lines(file):
        with _at_line(file, number):
            if data["type"] == "tournament":
                clock = _TournamentLine.model_validate(data).settings
                continue
            line = _MatchLine.model_validate(data)
            deals, decisions = _played_again(line, line.timing or clock)
        facts = {name: value for name, value in line if name not in ("timing", "deals")}
        yield RecordedMatch(**facts, deals=deals, decisions=decisions)


def read_standings(path: str | os.PathLike[str]) -> tuple[Standing, ...]:
    """Those of the log's last tournament, best first. A log of local matches has none."""
    file = Path(path)
    standings: tuple[Standing, ...] = ()
    for number, data in log_lines.read_known_lines(file):
        if data["type"] == "tournament":
            with _at_line(file, number):
                standings = _TournamentLine.model_validate(data).standings
    return standings


def _played_again(
    line: _MatchLine, timing: _LoggedClock | None
) -> tuple[tuple[Deal, ...], tuple[Decision, ...]]:
    deals, decisions, score = [], [], (0, 0)
    move_ms, banks_ms = (timing.move_ms, [float(timing.bank_ms)] * 4) if timing else (0, [0.0] * 4)
    for number, logged in enumerate(line.deals):
        hands = map(cards, logged.hands)
        deal = Deal.dealt(hands, cards(logged.table), logged.dealer, line.rules, score)
        deals.append(deal)
        for index, play in enumerate(logged.plays):
            move, seat = deal.resolve(card(play.card), cards(play.captured)), deal.turn
            assert seat is not None  # A finished deal resolves no move.
            if not play.fault:
                view = deal.view(seat, Clock(move_ms, int(banks_ms[seat])) if timing else None)
                decisions.append(Decision(line.seats[seat], number, index, view, move, play.ms))
            left_ms = max(0.0, banks_ms[seat] - max(0.0, play.ms - move_ms))
            banks_ms[seat] = 0.0 if play.fault == "timeout" else left_ms
            deal = deal.after(move)
        points = deal.points
        score = (score[0] + points[0], score[1] + points[1])
    return tuple(deals), tuple(decisions)


@contextmanager
def _at_line(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise log_lines.LogError(path, number, f"{where} is malformed ({first['msg']})") from None
    except ValueError as error:
        raise log_lines.LogError(path, number, str(error)) from None
