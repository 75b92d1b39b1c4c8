"""Which prize places the matches have settled, in words, and how to settle the others."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.settings import CLOCK_FIELDS
from arena.values import Settings, Standing, Tournament, TournamentState
from arena_core.base.flags import changed_flags, rule_flags
from arena_core.base.limits import Limits
from arena_core.base.phrases import command

_PRIZES = ("first", "second", "third")
_FAVOURITES = 5
_LEAST_CHANCE = 0.05
# A play-off stops once it is settled, so a generous budget is seldom spent.
_MATCHES_AN_ENTRANT = 500
_CONDITIONS = (*CLOCK_FIELDS, "partner", "per_team", "hosted_only")
_SUFFIX = "-play-off"


@dataclass(frozen=True)
class PrizeVerdict:
    words: str
    favourites: Sequence[Standing] = ()
    """While first place is in doubt: the likeliest to be the best."""
    play_off: Sequence[str] = ()
    """The commands that would settle a finished tournament."""


def is_settled(line: Standing) -> bool:
    """Whether its rank is the only one in its 90% range."""
    return line.rank_low == line.rank == line.rank_high


def percent(chance: float) -> str:
    """Never 0% or 100%, which a sample can't show."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def rank_range(line: Standing, dash: str = "–") -> str:
    return dash.join(str(end) for end in dict.fromkeys((line.rank_low, line.rank_high)) if end)


def prize_verdict(t: Tournament, lines: Sequence[Standing]) -> PrizeVerdict | None:
    """None while fewer than two entrants can be compared."""
    placed = [line for line in lines if line.chance_best is not None]
    if len(placed) < 2:
        return None
    places = range(1, min(len(_PRIZES), len(placed) - 1) + 1)
    holders = {line.rank: line for line in placed if is_settled(line)}
    in_doubt = [place for place in places if place not in holders]
    likeliest = sorted(placed, key=lambda line: -(line.chance_best or 0))
    best, sentences, favourites = likeliest[0], [], []
    if best.rank_high == 1:
        claim = f"{best.bot} is the best ({percent(best.chance_best or 0)} sure)"
        sentences.append(f"{claim}." if best.rank == 1 else f"{claim}, though not ranked first.")
    else:
        favourites = [s for s in likeliest[:_FAVOURITES] if (s.chance_best or 0) >= _LEAST_CHANCE]
    if in_doubt:
        sentences.append(f"{_named(in_doubt)} {'' if t.state.over else 'still '}too close to call.")
    elif len(places) > 1:
        sentences.append(f"{_named(places[1:])} clear too.")
    is_contest = not (t.practice or t.settings.against)
    can_play_off = in_doubt and t.state is TournamentState.FINISHED and is_contest
    play_off = _play_off(t, placed, in_doubt[-1]) if can_play_off else ()
    return PrizeVerdict(" ".join(sentences), favourites, play_off)


def _named(places: Sequence[int]) -> str:
    *others, last = (_PRIZES[place - 1] for place in places)
    text = f"{', '.join(others)} and {last} places are" if others else f"{last} place is"
    return text.capitalize()


def _play_off(t: Tournament, placed: Sequence[Standing], places: int) -> tuple[str, str]:
    """Under the same conditions, down to the last entrant who may deserve one of the places."""
    last = max(s.rank for s in placed if min(s.rank, s.rank_low or s.rank) <= places)
    last = max(last, placed[1].rank)
    field = sum(line.rank <= last for line in placed)
    name = t.name[: Limits().name_length - len(_SUFFIX)].rstrip() + _SUFFIX
    flags = [
        *("--format", "adaptive", "--matches", str(_MATCHES_AN_ENTRANT * field)),
        *(("--places", str(places)) if places > 1 else ()),
        *("--qualify-from", t.name, "--qualify-top", str(last), "--keep-versions"),
        *(rule_flags(t.settings.rules) if t.settings.rules != Settings().rules else ()),
        *changed_flags(t.settings, Settings(), _CONDITIONS),
    ]
    return (
        command("tournament", "create", name, flags=flags),
        command("tournament", "start", name, flags=["--wait"]),
    )
