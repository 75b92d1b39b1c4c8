"""Finds matches in a log of any size, holding one line at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.errors import InvalidError, NotFoundError
from arena.log_lines import LogError, read_known_lines
from arena.values import Settings
from arena_core.match_log.replay import replayed
from arena_core.match_log.validation import (
    InconsistentLogError,
    validated_local,
    validated_plan,
    validated_settings,
)
from arena_core.referee.plan import Timing
from arena_core.referee.record import MatchRecord


@dataclass(frozen=True)
class MatchListing:
    """A match in a list. Pairs are by side."""

    number: int
    id: str
    entrants: tuple[str, str]
    score: tuple[int, int]
    forfeit: bool
    faults: int


@dataclass(frozen=True)
class LoggedMatch:
    """A match's line as it was read, and the `tournament` line before it, if there is one."""

    path: Path
    line: int
    number: int
    """Its place among the log's matches, from 1."""
    match: dict[str, Any]
    tournament: dict[str, Any] | None

    def record(self) -> MatchRecord:
        """The match, played again from its seed. Raises `LogError` if the line can't be true."""
        with self._at_line():
            return replayed(validated_plan(self.match), self.match)

    def timing(self) -> Timing:
        """The clock that it was played on. A log that doesn't say is given the default one."""
        with self._at_line():
            if self.tournament:
                return Timing.of(validated_settings(self.tournament))
            return validated_local(self.match).timing or Timing.of(Settings())

    def seats(self) -> tuple[str, ...]:
        with self._at_line():
            return validated_plan(self.match).seats

    def summary(self) -> MatchListing:
        with self._at_line():
            plan, data = validated_plan(self.match), self.match
        faults = sum(bool(play["fault"]) for deal in data["deals"] for play in deal["plays"])
        score = tuple(data["score"])
        return MatchListing(self.number, plan.id, plan.entrants, score, data["forfeit"], faults)

    @contextmanager
    def _at_line(self) -> Iterator[None]:
        try:
            yield
        except InconsistentLogError as wrong:
            raise LogError(self.path, self.line, str(wrong)) from None


def logged_matches(path: Path) -> Iterator[LoggedMatch]:
    """Every match of the log, in order. Raises `InvalidError` if there is none."""
    tournament, number = None, 0
    for line, data in read_known_lines(path):
        if data["type"] == "tournament":
            tournament = data
        else:
            number += 1
            yield LoggedMatch(path, line, number, data, tournament)
    if not number:
        raise InvalidError(f"{path} holds no match. Get a log with `arena logs`, or with --log.")


def find_match(path: Path, choice: str | None) -> LoggedMatch | None:
    """The match with this id or number. With no choice: the only one, or None if several."""
    matches = logged_matches(path)
    if choice is None:
        first = next(matches)
        return None if next(matches, None) else first
    wanted = choice.strip().removeprefix("#").casefold()
    for found in matches:
        if wanted in (str(found.match.get("id")).casefold(), str(found.number)):
            return found
    raise NotFoundError(
        f'{path} has no match "{choice}". Give an id, or a number from 1 to {found.number}; '
        "leave out --match to list them."
    )
