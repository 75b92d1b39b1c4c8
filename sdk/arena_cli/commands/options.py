"""Arguments and options that several commands share."""

import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Final

import typer

if TYPE_CHECKING:
    from arena_core.referee.plan import Timing
    from scopone import Rules

_HOUR_MS: Final = 3_600_000


def option(metavar: str, text: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, **limits)


TournamentName = Annotated[str, typer.Argument(metavar="NAME", help="The tournament.")]
TeamName = Annotated[str, typer.Argument(metavar="NAME", help="The team.")]
BotName = Annotated[
    str, typer.Argument(metavar="BOT", help="team/name; your own team may be left out.")
]
Reason = Annotated[str, option("TEXT", "Why; shown with the results.")]
Boards = Annotated[
    int | None, option("N", "Boards in a pairing, two matches each. Default: 5.", min=1)
]
AsOf = Annotated[
    str | None, option("TIME", 'Take the bots as they were: "2030-01-31 18:00". Default: now.')
]
Timezone = Annotated[str | None, option("ZONE", "Default: this machine's zone.")]

BOT_HELP: Final = "A source file, a folder, an archive, or a house bot such as house/greedy."
LocalBot = Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)]
MoveMs = Annotated[int, option("N", "Time for each move.", min=1, max=_HOUR_MS)]
BankMs = Annotated[int, option("N", "A seat's extra time for a match.", min=0, max=_HOUR_MS)]
ServerMoveMs = Annotated[int | None, option("N", "Time for each move. Default: 1000.")]
ServerBankMs = Annotated[int | None, option("N", "A seat's extra time. Default: 5000.")]
FixedPace = Annotated[
    bool | None, typer.Option(help="Release every play at its deadline, with no bank.")
]
MarginMs = Annotated[
    int | None, option("N", "How late a reply may be. Default: 20.", min=0, max=_HOUR_MS)
]
StartupMs = Annotated[
    int | None, option("N", "A bot's time to start. Default: 30000.", min=1, max=_HOUR_MS)
]
Clock = Annotated[
    str | None, option("NAME", "wall (the default), or cpu to charge hosted bots for CPU time.")
]
Seed = Annotated[str | None, option("S", "Any number or word: the same seed gives the same deals.")]
LogFile = Annotated[Path | None, option("FILE", "Write a log, for `arena replay`.")]

RuleSet = Annotated[str | None, option("NAME", "automatic, traditional or traditional-10.")]
Target = Annotated[int | None, option("N", "The points that win a match.")]
HandSize = Annotated[int | None, option("N", "Cards to each seat: 9 or 10.")]
TakeAll = Annotated[bool | None, typer.Option(help="A card takes all that it can at once.")]
FigureSums = Annotated[bool | None, typer.Option(help="J, Q and K take sums and count in them.")]
MustCapture = Annotated[bool | None, typer.Option(help="A hand that can capture has to.")]


def chosen_seed(typed: str | None) -> str:
    """What --seed gave, as valid text; without it, a number that is short enough to type again."""
    if typed is None:
        return str(secrets.randbelow(10**9))
    return typed.encode(errors="replace").decode()


def chosen_deadline(as_of: str | None, timezone: str | None) -> tuple[datetime | None, str]:
    """What --as-of and --timezone name. A time of day alone is today's."""
    from arena.errors import InvalidError
    from arena.times import find_zone, local_zone, parse_time

    zone, now = find_zone(timezone) if timezone else local_zone(), datetime.now(UTC)
    if as_of is None:
        return None, zone.key if zone else "UTC"
    if zone is None:
        raise InvalidError("this machine's time zone has no name. Add --timezone, as Europe/Rome.")
    return parse_time(as_of, zone, now, on=now.astimezone(zone).date()), zone.key


def chosen_clock(ctx: typer.Context) -> dict[str, Any]:
    """The clock settings that a command was given."""
    from arena.settings import CLOCK_FIELDS

    return {key: ctx.params[key] for key in CLOCK_FIELDS if ctx.params.get(key) is not None}


def local_timing(ctx: typer.Context) -> "Timing":
    from arena_core.referee.plan import Timing

    return Timing(**chosen_clock(ctx))


def chosen_rules(ctx: typer.Context) -> "Rules | None":
    """The rules that a command's --rules and switches name, if it was given any."""
    from arena.settings import SWITCHES, make_rules

    name, switches = ctx.params["rules"], {key: ctx.params[key] for key in SWITCHES}
    if name is None and all(value is None for value in switches.values()):
        return None
    return make_rules(name or "automatic", **switches)
