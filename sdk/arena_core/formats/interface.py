"""What the server, `arena verify`, the commands and the site know of a tournament format."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from arena.values import EntrantStatus, Settings, Standing
from arena_core.formats import standings
from arena_core.formats.continuous import ContinuousPlay
from arena_core.referee.totals import PairingResult


@dataclass(frozen=True, slots=True)
class Round:
    """Who meets whom, by entrant id and with the leaders first, and who sits out."""

    pairs: tuple[tuple[int, int], ...]
    byes: tuple[int, ...]
    ending: str = ""
    """In place of any pairs: why the tournament ends here. See `TournamentFormat.stops_early`."""


@dataclass(frozen=True)
class RoundInput:
    """A tournament as it stands before round number `round`."""

    settings: Settings
    round: int
    rounds: int
    """The format's `length` for the entrants who started, or its `revised_length`."""
    ids: Mapping[str, int]
    """Everyone who started or joined later, in seed order."""
    active: frozenset[str]
    results: Sequence[PairingResult]
    """Oldest first."""
    plan: Sequence[Round] = ()
    """What `pair` returned with the previous round."""
    tables: int = 1
    """How many pairings can be played at once. A log doesn't say, so no check may depend on it."""

    @property
    def active_ids(self) -> list[int]:
        return [number for bot, number in self.ids.items() if bot in self.active]


class PairingRuleError(Exception):
    """A logged round breaks its format's rules."""


class TournamentFormat(Protocol):
    """Pure functions. The defaults suit a fixed number of rounds, in which everyone plays once.

    Every command and server imports every format, so import a slow library where it is used.
    """

    label: str
    """As written within a sentence."""
    late_entry_refusal: str | None = None
    """Why no new entrant can join after the first round, if that is so."""
    own_settings: Collection[str] = ()
    """Fields of `Settings` that are refused in every format which doesn't list them here."""
    refused_settings: Mapping[str, str] = {}
    """Fields that must keep their default in this format, each with the reason as a clause."""
    continuous: ContinuousPlay | None = None
    """If set, it pairs in place of `pair`, and no round waits for the one before."""
    stops_early: bool = False
    """`pair` may give an `ending` before the last round, for a reason that is not exact."""
    eliminates: bool = False
    """It is played on a bracket, which is seeded by the qualifier's standings if there is one."""

    def length(self, settings: Settings, entrants: int) -> int:
        """The most rounds that a tournament with this many starters has."""

    def pair(self, before: RoundInput) -> tuple[Round, Sequence[Round]]:
        """The next round for two or more entrants, and a plan to be given back with the next.

        The server calls this in another process.
        """

    def audit(self, rounds: Iterable[tuple[RoundInput, Round]]) -> Iterable[str]:
        """What can't be checked about who met whom in a log. Raises PairingRuleError.

        A log may be partial, so each result has only its wins.
        """

    def check_round(self, before: RoundInput, paired: Round) -> None:
        """Raises PairingRuleError if the wrong entrants play. Runs before any match is verified."""
        places = Counter([*paired.byes, *(each for pair in paired.pairs for each in pair)])
        for bot in sorted(before.active):
            if (count := places[before.ids[bot]]) != 1:
                twice = f"{bot} is paired in round {before.round} twice"
                never = f"{bot} has no pairing or bye in round {before.round}"
                raise PairingRuleError(twice if count else never)

    def settings_refusal(self, settings: Settings) -> str | None:
        """Why these values make no sense for this format, if that is so."""
        return None

    def start_refusal(self, settings: Settings, entrants: int) -> str | None:
        """Why the tournament can't start with this many, as a clause, if that is so."""
        return None

    def revised_length(self, before: RoundInput, paired: Round) -> int:
        """The number of rounds to expect, now that this one is paired."""
        return before.rounds

    def boards(self, settings: Settings, round: int, rounds: int) -> int:
        """How many boards each pairing of a round has."""
        return settings.boards

    def extra_boards(self, settings: Settings, round: int, rounds: int) -> int:
        """How many more a pairing has if, after those, each entrant has won as many matches."""
        return 0

    def planned_matches(self, settings: Settings, paired: int, rounds_left: int, field: int) -> int:
        """The matches of the `paired` pairings so far, and of those that are still to come."""
        return (paired + rounds_left * (field // 2)) * 2 * settings.boards

    def likely_pairings(self, settings: Settings, entrants: int, tables: int) -> list[int]:
        """How many pairings each round would have, for an estimate of the duration."""
        return [entrants // 2] * self.length(settings, entrants)

    def is_over(self, before: RoundInput) -> bool:
        """Whether the tournament ends instead of playing this round."""
        return before.round > before.rounds

    def rank(
        self, entrants: Mapping[str, EntrantStatus], results: Sequence[PairingResult]
    ) -> list[Standing]:
        """The standings, best first. `entrants` are in seed order."""
        return standings.rank(entrants, results)

    def allow_for_rounding(
        self, ranked: Sequence[Standing], logged: Sequence[Standing]
    ) -> Sequence[Standing]:
        """`ranked`, with each fitted figure as `logged` has it, if floating point explains that."""
        return ranked

    def check_ending(self, before: RoundInput) -> None:
        """If it `stops_early`: raises PairingRuleError unless these results allowed that."""
        return


def mispaired(before: RoundInput, paired: Round, due: Round) -> PairingRuleError:
    """The error that names the first difference between a logged round and the right one."""
    names = {number: bot for bot, number in before.ids.items()}

    def opponents(round: Round) -> dict[int, str]:
        seated = {own: names[other] for pair in round.pairs for own, other in (pair, pair[::-1])}
        return seated | dict.fromkeys(round.byes, "a bye")

    expected = opponents(due)
    differences = (
        f"{names[own]} has {found}, where they give {expected.get(own, 'nothing')}"
        for own, found in opponents(paired).items()
        if found != expected.get(own)
    )
    difference = next(differences, "its pairings or their sides are out of order")
    return PairingRuleError(f"round {before.round} doesn't follow the pairing rules: {difference}")
