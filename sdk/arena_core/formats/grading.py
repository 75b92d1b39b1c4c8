"""One round, in which every team's bot meets each baseline, on the same deals as all the others."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from arena.values import EntrantStatus, Settings, Standing
from arena_core.base.names import HOUSE_TEAM, ORGANISER_TEAM
from arena_core.formats import standings
from arena_core.formats.interface import Round, RoundInput, TournamentFormat, mispaired
from arena_core.referee.totals import PairingResult

MOST_BASELINES = 10

_ENTRIES = "invite_only qualify_from qualify_top keep_versions auto_enter per_team"
_SCHEDULE = "rounds starts_at cron closes_at close_before_s pause_s"


def can_be_baseline(bot: str) -> bool:
    return bot.partition("/")[0] in (HOUSE_TEAM, ORGANISER_TEAM)


class Grading(TournamentFormat):
    label = "grading"
    late_entry_refusal = "a grading takes each team's bot by itself."
    own_settings: Collection[str] = ("against", "as_of", "embargo")
    refused_settings: Mapping[str, str] = {
        **dict.fromkeys(_ENTRIES.split(), "a grading takes one bot from every team"),
        **dict.fromkeys(_SCHEDULE.split(), "a grading is one round, which starts at once"),
    }

    def settings_refusal(self, settings: Settings) -> str | None:
        if not 1 <= len(settings.against) <= MOST_BASELINES:
            return (
                f"a grading needs from 1 to {MOST_BASELINES} baselines. "
                "Start one with: arena grade --against house/random house/greedy"
            )
        return None

    def length(self, settings: Settings, entrants: int) -> int:
        return int(entrants > len(settings.against))

    def pair(self, before: RoundInput) -> tuple[Round, Sequence[Round]]:
        against, ids = before.settings.against, before.ids
        if not before.active.issuperset(against):
            return Round((), (), ending="a baseline was removed"), ()
        graded = [ids[bot] for bot in ids if bot in before.active and bot not in against]
        pairs = tuple((own, ids[baseline]) for own in graded for baseline in against)
        return Round(pairs, (), ending="" if pairs else "no team had a hosted bot"), ()

    def check_round(self, before: RoundInput, paired: Round) -> None:
        if paired != (due := self.pair(before)[0]):
            raise mispaired(before, paired, due)

    def audit(self, rounds: Iterable[tuple[RoundInput, Round]]) -> Iterable[str]:
        return ()  # `check_round` leaves nothing open

    def planned_matches(self, settings: Settings, paired: int, rounds_left: int, field: int) -> int:
        return (paired + rounds_left * _pairings(settings, field)) * 2 * settings.boards

    def likely_pairings(self, settings: Settings, entrants: int, tables: int) -> list[int]:
        return [_pairings(settings, entrants)]

    def rank(
        self, entrants: Mapping[str, EntrantStatus], results: Sequence[PairingResult]
    ) -> list[Standing]:
        """Without the baselines, which play far more."""
        graded = [s for s in standings.rank(entrants, results) if not can_be_baseline(s.bot)]
        places: dict[int, int] = {}
        return [replace(s, rank=places.setdefault(s.rank, n)) for n, s in enumerate(graded, 1)]


def _pairings(settings: Settings, field: int) -> int:
    return max(0, field - len(settings.against)) * len(settings.against)
