"""Results as tables for a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from zoneinfo import ZoneInfo

from rich import box
from rich.table import Table
from rich.text import Text

from arena.printable import printable
from arena.values import (
    Act,
    EntrantStatus,
    Pairing,
    Pool,
    Rating,
    RatingList,
    RatingPoint,
    Standing,
    TournamentDetails,
)
from arena_cli.terminal.output import console, narrate, say
from arena_cli.terminal.summary import status
from arena_cli.terminal.verdict import DOUBT_HEADINGS, doubt_cells, print_verdict
from arena_core.base.flags import rule_flags
from arena_core.base.phrases import command
from arena_core.formats.knockout_words import RANKING_NOTE
from arena_core.formats.ladder_ratings import SCALE_NOTE
from arena_core.formats.registry import FORMATS, is_continuous

_UNBOUNDED = 10_000
_RATING_HEADINGS = ["Bot", ">Elo", ">95% interval", ">Matches"]


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], optional: Sequence[str] = ()
) -> None:
    """A heading that starts with ">" makes a column of numbers, which never wraps.

    On a terminal that is too narrow, the `optional` columns are left out, in that order.
    """
    cells = [[Text(printable(str(cell))) for cell in row] for row in rows]
    table, unbounded = _table(headings, cells, ()), console.options.update_width(_UNBOUNDED)
    if console.is_terminal:
        for count in range(len(optional)):
            if console.measure(table, options=unbounded).maximum > console.width:
                table = _table(headings, cells, optional[: count + 1])
        console.print(table)
    else:
        # A pipe has no width, and grep needs each name on one line.
        for line in console.render_lines(table, unbounded, pad=False):
            say("".join(segment.text for segment in line).rstrip())


def _table(headings: Sequence[str], rows: Iterable[list[Text]], left_out: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    shown = [heading.removeprefix(">") not in left_out for heading in headings]
    for heading in compress(headings, shown):
        if heading.startswith(">"):
            table.add_column(heading[1:], justify="right", no_wrap=True)
        else:
            table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*compress(row, shown))
    return table


def print_facts(facts: Sequence[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in facts)
    for label, text in facts:
        say(f"  {label:{width}}  {text}")


def print_standings(
    details: TournamentDetails, standings: Sequence[Standing], *, suggest_play_off: bool = True
) -> None:
    narrate(status(details.tournament), "bold")
    if standings:
        eliminates = FORMATS[details.tournament.settings.format].eliminates
        seeds = {each.bot: each.seed for each in details.entrants} if eliminates else None
        say()
        by_elo = any(line.elo is not None for line in standings)
        score = [">Elo"] if by_elo else [">Points", ">Buchholz"]
        score = [">Rounds", ">Seed"] if eliminates else score
        on_ladder = is_continuous(details.tournament.settings)
        record = [">Matches", ">Diff", ">W-D-L", ">Byes", ">Faults"]
        print_table(
            [">#", "Bot", *score, *record, *DOUBT_HEADINGS],
            (_standing_row(line, by_elo, seeds) for line in standings),
            optional=["Byes", "W-D-L", "Diff"],
        )
        ties = "Ties go by Buchholz, then matches won, then points difference."
        scale = SCALE_NOTE if on_ladder else "Elo is fitted to the matches of this tournament."
        say(f"\n{scale if by_elo else RANKING_NOTE if eliminates else ties}", "dim")
        print_verdict(details.tournament, standings, suggest_play_off)
    print_acts(details.acts, details.tournament.settings.timezone)


def _standing_row(
    s: Standing, by_elo: bool, seeds: Mapping[str, int | None] | None
) -> list[object]:
    score = [f"{s.points:.1f}", f"{s.buchholz:.1f}"]
    if seeds is not None:
        score = [f"{s.points:.0f}", str(seeds.get(s.bot) or "")]
    elo = "" if s.elo is None else f"{s.elo:.0f}"
    elo += "" if s.elo_margin is None else f" ±{s.elo_margin:<3.0f}"
    label = s.status if s.status is not EntrantStatus.ACTIVE else "provisional" * s.provisional
    return [
        s.rank,
        f"{s.bot} ({label})" if label else s.bot,
        *([elo] if by_elo else score),
        f"{s.matches_won}/{s.matches}",
        f"{s.difference:+}",
        f"{s.won}-{s.drawn}-{s.lost}",
        s.byes,
        s.faults,
        *doubt_cells(s),
    ]


def print_acts(acts: Sequence[Act], zone: str) -> None:
    if not acts:
        return
    say(f"\nActs ({zone})", "bold")
    for act in acts:
        when = f"round {act.round}" if act.round else "before the start"
        what = " ".join(filter(None, [act.kind, act.subject]))
        why = f": {act.reason}" if act.reason else ""
        at = act.at.astimezone(ZoneInfo(zone))
        say(f"  {at:%Y-%m-%d %H:%M}, {when}: {what}, by {act.by}{why}")


def print_pairings(pairings: Sequence[Pairing]) -> None:
    say(f"\nRound {pairings[0].round}", "bold")
    print_table(
        [">#", "Bot", ">Wins", "Opponent", "State", "Fair play"], map(_pairing_row, pairings)
    )
    if any(pairing.duplicate for pairing in pairings):
        say("duplicate: both matches of each board are played on the same cards.", "dim")
    if any(pairing.on_honour for pairing in pairings):
        say("on their honour: nothing stops a bot's two seats from sharing cards.", "dim")
    if any(pairing.shared_cpus for pairing in pairings):
        say("shared CPUs: other bots could slow a hosted bot down.", "dim")


def _pairing_row(p: Pairing) -> list[object]:
    if len(p.entrants) == 1:
        return [p.pairing, p.entrants[0], "", "(bye)", "", ""]
    labels = (
        ["duplicate"] * p.duplicate
        + ["on their honour"] * p.on_honour
        + ["shared CPUs"] * p.shared_cpus
    )
    wins = "-".join(map(str, p.wins))
    return [p.pairing, p.entrants[0], wins, p.entrants[1], p.state, ", ".join(labels)]


def print_ratings(listing: RatingList) -> None:
    ratings = listing.ratings
    if not ratings:
        say(f"Nobody has a rating yet in the pool: {listing.pool}.")
    else:
        anchored = f", with {listing.anchor} at 1500" if listing.anchor else ""
        say(f"Elo in the pool: {listing.pool}{anchored}\n", "bold")
        groups = list(dict.fromkeys(rating.group for rating in ratings))
        apart = len(groups) > 1
        print_table(
            [">Group"] * apart + _RATING_HEADINGS,
            (
                [*[groups.index(r.group) + 1] * apart, *_rating_row(r)]
                for r in sorted(ratings, key=lambda rating: groups.index(rating.group))
            ),
        )
        if apart:
            say("\nBots of different groups can't be compared: no chain of opponents links them.")
    if others := [pool for pool in listing.pools if pool != listing.pool]:
        say("\nOther pools, which are rated apart:")
        for pool in others:
            say(f"  {command('ratings', flags=_pool_flags(pool))}")


def _pool_flags(pool: Pool) -> list[str]:
    partner = ["--partner", pool.partner] if pool.partner else []
    return rule_flags(pool.rules) + partner


def print_history(points: Sequence[RatingPoint]) -> None:
    for number, pool in enumerate(dict.fromkeys(point.pool for point in points)):
        if number:
            say()
        say(f"Elo in the pool: {pool}\n", "bold")
        print_table(
            ["Tournament", ">Round", *_RATING_HEADINGS],
            (
                [point.tournament, point.round, *_rating_row(point.rating)]
                for point in points
                if point.pool == pool
            ),
        )


def _rating_row(r: Rating) -> list[object]:
    return [r.bot, f"{r.elo:.0f}", f"{r.low:.0f} to {r.high:.0f}", r.matches]
