"""Who plays next on a ladder, and against whom. See docs/organiser/ladder.md."""

import heapq
import math
from collections import Counter
from random import Random

from arena.values import BotKind
from arena_core.base.names import kind_of
from arena_core.formats.continuous import OpenTables, team_of
from arena_core.formats.ladder_ratings import ANCHOR, information, is_settled, known

# Pairings at once that need no table for hosted bots.
_UNHOSTED_TABLES = 32
_MOST_AT_ONCE = 4
_SHORTLIST = 12
# While the field's level is less certain than this, so many of the pairings are with the anchor.
_LEVEL_VARIANCE = 8.0**2
_ANCHOR_SHARE = 0.25
# An opponent that thinks this much longer a match than the challenger is chosen half as often.
_SLOW_S = 10.0


def choose(now: OpenTables) -> list[tuple[str, str]]:
    """Each free table goes to the team that holds fewest, and then that has used least time."""
    tables, random = _Tables(now), Random(now.seed)
    waiting = [bot for bot, score in now.available.items() if not is_settled(bot, score)]
    chosen = []

    def precedence(bot: str) -> tuple[float, ...]:
        team = team_of(bot)
        return tables.asked[team], now.used_s.get(team, 0.0), -now.available[bot].variance

    while waiting := [bot for bot in waiting if tables.may_challenge(bot)]:
        challenger = min(waiting, key=precedence)
        if opponent := _opponent(now, tables, challenger, random):
            chosen.append((challenger, opponent))
            tables.add(challenger, opponent)
        else:
            waiting.remove(challenger)
    return chosen


class _Tables:
    """Who is playing, counted by team so that a new upload or another name gains nothing."""

    def __init__(self, now: OpenTables) -> None:
        self.asked: Counter[str] = Counter()
        self._now = now
        self._seated: Counter[str] = Counter()
        self._slowing: Counter[str] = Counter()
        """The tables at which a team's bot is the slower one."""
        self._busy: set[str] = set()
        self._free = {True: now.hosted_tables, False: _UNHOSTED_TABLES}
        self._at_once = max(1, min(_MOST_AT_ONCE, now.hosted_tables // 4))
        self._hosted = {bot for bot in now.available if _is_hosted(bot)}
        for pair in now.playing:
            self.add(*pair)

    def add(self, first: str, second: str) -> None:
        self.asked[team_of(first)] += 1
        self._seated.update([team_of(first), team_of(second)])
        self._slowing[team_of(max(first, second, key=self.pace_s))] += 1
        self._busy.add(first)
        self._free[_is_hosted(first) or _is_hosted(second)] -= 1

    def pace_s(self, bot: str) -> float:
        """Its thinking time for a match. Until that is known, it may be the slowest of all."""
        score = self._now.available.get(bot)
        if score and score.matches:
            return score.thinking_s / score.matches
        return 0.0 if bot == ANCHOR else math.inf

    def may_challenge(self, bot: str) -> bool:
        """A bot that is kept waiting by a slower one may play at one more table."""
        team = team_of(bot)
        if self._free[bot in self._hosted] <= 0:
            return False
        if bot in self._busy and not self._now.available[bot].matches:
            return False  # nothing says yet who is near it
        return self._slowing[team] < self._at_once and self._seated[team] <= self._at_once

    def may_oppose(self, bot: str, challenger: str) -> bool:
        if bot == challenger or (bot in self._hosted and self._free[True] <= 0):
            return False
        # Remote bots all play at once, so none is ever idle, and each would meet only the anchor.
        needs_no_table = bot not in self._hosted and challenger not in self._hosted
        is_free = self._seated[team_of(bot)] < self._at_once + needs_no_table
        return bot == ANCHOR or (is_free and self._now.available[bot].matches > 0)


def _opponent(now: OpenTables, tables: _Tables, challenger: str, random: Random) -> str | None:
    """Drawn from those that would tell most. Variety keeps one match-up from setting a rating."""
    own, anchor = now.available[challenger], now.available.get(ANCHOR)
    level_is_loose = anchor is not None and anchor.variance > _LEVEL_VARIANCE
    if anchor and (not own.matches or (level_is_loose and random.random() < _ANCHOR_SHARE)):
        return ANCHOR

    def worth(bot: str) -> float:
        other = known(bot, now.available[bot])
        gain = information(own.elo - other.elo, now.matches_a_pairing, other.variance)
        return gain / (1 + max(0.0, tables.pace_s(bot) - tables.pace_s(challenger)) / _SLOW_S)

    free = (bot for bot in now.available if tables.may_oppose(bot, challenger))
    if not (best := heapq.nlargest(_SHORTLIST, free, key=worth)):
        return None
    # The floor is for opponents so far off that they would tell nothing at all.
    return random.choices(best, [worth(bot) ** 2 + 1e-300 for bot in best])[0]


def _is_hosted(bot: str) -> bool:
    return kind_of(bot) is BotKind.HOSTED
