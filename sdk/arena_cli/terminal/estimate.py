"""How long a tournament is likely to take, and how long it has left."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from arena.client import Client
from arena.values import Act, ClockKind, Tournament, TournamentState
from arena_core.base.phrases import count, duration
from arena_core.formats.length import likely_deals, likely_round_s
from arena_core.formats.registry import FORMATS


@dataclass(frozen=True)
class DurationEstimate:
    seconds: float
    entrants: int
    rounds: int
    tables: int | None
    """None if the arena can't host bots, so that every pairing plays at once."""
    deals: float
    """In a match."""

    def __str__(self) -> str:
        where = count(self.tables, "table") if self.tables else "no table for hosted bots"
        return f"{duration(self.seconds)} for {self.entrants:,} entrants, with {where}"

    @property
    def assumptions(self) -> str:
        bots = "hosted bots" if self.tables else "remote bots, all playing at once,"
        return (
            f"if {bots} use all of each move's time and no bank, over "
            f"{count(self.rounds, 'round')} with {self.deals:.1f} deals a match"
        )


def estimate_duration(client: Client, t: Tournament, invited: int) -> DurationEstimate:
    """For a new tournament, if every team that may enter does. Needs the organiser's token."""
    s = t.settings
    teams = invited + (s.qualify_top or 0) or sum(not team.disabled for team in client.teams())
    entrants = max(2, t.entrants, teams * s.per_team)
    server, *workers = client.status().workers
    tables = sum(each.tables for each in workers or [server] if not each.trouble) or None
    if tables and s.clock is ClockKind.CPU:
        tables *= 2  # Each takes one CPU instead of two.
    pairings = FORMATS[s.format].likely_pairings(s, entrants, tables or 1)
    rounds = len(pairings)
    seconds = sum(likely_round_s(s, each, tables) for each in pairings) + (rounds - 1) * s.pause_s
    return DurationEstimate(seconds, entrants, rounds, tables, likely_deals(s.rules))


def time_left_s(t: Tournament, acts: Sequence[Act], now: datetime) -> float | None:
    """At the pace of its matches so far, pauses aside. None until there is a pace."""
    if t.state is not TournamentState.RUNNING or not t.matches_played or not t.starts_at:
        return None
    pause_s = t.settings.pause_s
    waiting_s = max(0.0, (t.next_round_at - now).total_seconds()) if t.next_round_at else 0.0
    pauses = t.round - 1 + bool(t.next_round_at)  # those that have begun
    idle_s = pauses * pause_s - waiting_s + _paused_s(acts)
    playing_s = max(0.0, (now - t.starts_at).total_seconds() - idle_s)
    to_play_s = playing_s * max(0, t.matches_planned - t.matches_played) / t.matches_played
    return to_play_s + waiting_s + max(0, t.rounds - 1 - pauses) * pause_s


def _paused_s(acts: Sequence[Act]) -> float:
    total_s, since = 0.0, None
    for act in acts:
        if act.kind == "pause":
            since = since or act.at
        elif act.kind == "resume" and since:
            total_s, since = total_s + (act.at - since).total_seconds(), None
    return total_s
