"""What `arena match` reports. Every difference is the first bot's lead."""

from dataclasses import dataclass

from scopone import Rules


@dataclass(frozen=True)
class MeanWithInterval:
    """With its 95% interval. An end that the results don't limit is None."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True, order=True)
class LostBoard:
    """A board that the first bot lost on points, by the worse of its two matches."""

    board_margin: int
    match_id: str
    score: tuple[int, int]


@dataclass(frozen=True)
class FirstFault:
    kind: str
    match_id: str
    seat: int
    detail: str
    output: str


@dataclass(frozen=True, kw_only=True)
class BotReport:
    bot: str
    wins: int
    forfeits: int
    points_a_deal: dict[str, float]
    thinking_ms: dict[str, float]
    faults: dict[str, int]
    first_fault: FirstFault | None
    printed_lines: int


@dataclass(frozen=True)
class SprtReport:
    verdict: str
    """One of `better`, `not better` and `undecided`."""
    margin: float
    """In points a board; or, in a test on wins, the win rate above one half."""
    llr: float
    bound: float
    cap: int
    elo: float | None = None
    """The margin as it was given, in a test on wins."""


@dataclass(frozen=True, kw_only=True)
class MatchReport:
    """Two bots' boards."""

    seed: str
    rules: Rules
    move_ms: int
    bank_ms: int
    boards: int
    matches: int
    deals: int
    seconds: float
    interrupted: bool
    win_rate: MeanWithInterval
    elo: MeanWithInterval
    margin: MeanWithInterval
    """In points a board."""
    sprt: SprtReport | None
    bots: tuple[BotReport, ...]
    worst: tuple[LostBoard, ...]
    partner: str | None = None


@dataclass(frozen=True, kw_only=True)
class LocalRating:
    """A bot's Elo, with its 95% interval, and its totals over all its pairings."""

    bot: str
    elo: float
    low: float
    high: float
    matches: int
    wins: int
    faults: int


@dataclass(frozen=True, kw_only=True)
class RoundRobinReport:
    """The boards of three bots or more."""

    seed: str
    gauntlet: bool
    matches: int
    seconds: float
    interrupted: bool
    ratings: tuple[LocalRating, ...]
    """Best first. Their mean is 1500; in a gauntlet, the first bot's is."""
    pairings: tuple[MatchReport, ...]
