"""A leaderboard that plays for as long as it is open. See docs/organiser/ladder.md."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from arena.values import EntrantStatus, Settings, Standing
from arena_core.formats import ladder_pairing, ladder_ratings
from arena_core.formats.continuous import ContinuousPlay, OpenTables
from arena_core.formats.interface import Round, RoundInput, TournamentFormat
from arena_core.formats.ladder_ratings import SETTLED_MARGIN_ELO, is_settled, known, margin
from arena_core.ratings.results import BoardResults
from arena_core.ratings.running import RunningScore, Strength
from arena_core.referee.totals import PairingResult, PairingTotals

_MOST_BOARDS = 5
_ROUNDING_ELO = 0.5


class LadderPlay(ContinuousPlay):
    anchor = ladder_ratings.ANCHOR
    unplayed = ladder_ratings.UNPLAYED

    def choose(self, now: OpenTables) -> list[tuple[str, str]]:
        return ladder_pairing.choose(now)

    def after(
        self, bots: Sequence[str], scores: Sequence[RunningScore], totals: PairingTotals
    ) -> list[Strength]:
        before, wins = [*map(known, bots, scores)], (totals.first_wins, totals.second_wins)
        return [
            ladder_ratings.updated(before[side], before[1 - side], wins[side], wins[1 - side])
            if totals.rated and bots[side] != self.anchor
            else scores[side].strength
            for side in (0, 1)
        ]

    def fit(self, boards: Sequence[BoardResults], current: Collection[str]) -> dict[str, Strength]:
        return ladder_ratings.fit(boards, current)

    def rank_scores(
        self, entrants: Mapping[str, EntrantStatus], scores: Mapping[str, RunningScore]
    ) -> list[Standing]:
        return _ranked(
            _line(bot, status, scores.get(bot, self.unplayed))
            for bot, status in entrants.items()
            if status is not EntrantStatus.REPLACED
        )


class Ladder(TournamentFormat):
    label = "ladder"
    continuous: ContinuousPlay = LadderPlay()
    own_settings = ("ends_at",)
    refused_settings: Mapping[str, str] = {
        "rounds": "a ladder plays for as long as it is open",
        "pause_s": "a ladder never waits between rounds",
        "cron": "a ladder goes on rather than repeats",
        "closes_at": "a ladder takes entries until its end, which ends_at sets",
        "close_before_s": "a ladder takes entries until its end, which ends_at sets",
        "keep_versions": "a ladder always plays each bot's current version",
    }

    def settings_refusal(self, settings: Settings) -> str | None:
        if settings.boards <= _MOST_BOARDS:
            return None
        return (
            f"a ladder's pairing has at most {_MOST_BOARDS} boards, so that it soon frees its "
            "table. A version plays as many pairings as its rating needs. Leave out boards."
        )

    def length(self, settings: Settings, entrants: int) -> int:
        return 0

    def planned_matches(self, settings: Settings, paired: int, rounds_left: int, field: int) -> int:
        return 0

    def pair(self, before: RoundInput) -> tuple[Round, Sequence[Round]]:
        """Never a whole round at once: see `continuous`."""
        return Round((), ()), ()

    def audit(self, rounds: Iterable[tuple[RoundInput, Round]]) -> Iterable[str]:
        return ["who met whom: a ladder draws opponents at random, by the ratings of the moment"]

    def rank(
        self, entrants: Mapping[str, EntrantStatus], results: Sequence[PairingResult]
    ) -> list[Standing]:
        """What the running scores come to once they have been fitted."""
        from arena_core.ratings.posterior import rated_boards

        scores = dict.fromkeys(entrants, self.continuous.unplayed)
        for result in results:
            for side, bot in enumerate(filter(None, (result.first, result.second))):
                scores[bot] = scores[bot].plus(result.totals, side)
        current = {bot for bot, status in entrants.items() if status is not EntrantStatus.REPLACED}
        for bot, strength in self.continuous.fit(rated_boards(results), current).items():
            scores[bot] = scores[bot].rated(strength)
        return self.continuous.rank_scores(entrants, scores)

    def allow_for_rounding(
        self, ranked: Sequence[Standing], logged: Sequence[Standing]
    ) -> Sequence[Standing]:
        by_bot = {line.bot: line for line in logged}
        return _ranked(_as_logged(line, by_bot.get(line.bot, line)) for line in ranked)


def _ranked(lines: Iterable[Standing]) -> list[Standing]:
    """By rating, less any margin beyond a settled one's, so a lucky start can't top the table."""

    def key(line: Standing) -> tuple[bool, float, str]:
        excess = max(0.0, (line.elo_margin or 0.0) - SETTLED_MARGIN_ELO)
        return line.status is EntrantStatus.DISQUALIFIED, excess - (line.elo or 0.0), line.bot

    return [replace(line, rank=place) for place, line in enumerate(sorted(lines, key=key), 1)]


def _as_logged(line: Standing, logged: Standing) -> Standing:
    def near(one: float | None, other: float | None) -> bool:
        return one is not None and other is not None and abs(one - other) <= _ROUNDING_ELO

    if near(line.elo, logged.elo) and near(line.elo_margin, logged.elo_margin):
        line = replace(line, elo=logged.elo, elo_margin=logged.elo_margin)
    if near(line.elo_margin, SETTLED_MARGIN_ELO):
        line = replace(line, provisional=logged.provisional)
    return line


def _line(bot: str, status: EntrantStatus, score: RunningScore) -> Standing:
    strength = known(bot, score)
    return Standing(
        rank=0,
        bot=bot,
        points=score.won + score.drawn / 2,
        buchholz=0.0,
        matches_won=score.matches_won,
        difference=score.difference,
        matches=score.matches,
        won=score.won,
        drawn=score.drawn,
        lost=score.lost,
        byes=0,
        faults=score.faults,
        status=status,
        elo=round(strength.elo, 1),
        elo_margin=round(margin(strength.variance), 1),
        provisional=not is_settled(bot, score),
    )
