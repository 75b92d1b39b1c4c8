"""How sure a tournament's standings are, for a terminal."""

from collections.abc import Sequence

from rich.cells import cell_len

from arena.values import Standing, Tournament
from arena_cli.terminal.output import console, narrate, say
from arena_core.formats.verdict import percent, prize_verdict, rank_range

DOUBT_HEADINGS = [">Best", ">Range"]
_BAR_CELLS = 30


def doubt_cells(line: Standing) -> list[str]:
    return ["" if line.chance_best is None else percent(line.chance_best), rank_range(line, "-")]


def print_verdict(t: Tournament, standings: Sequence[Standing], suggest_play_off: bool) -> None:
    if (verdict := prize_verdict(t, standings)) is None:
        return
    narrate("Best: the chance of being the strongest. Range: its true rank, 9 times in 10.", "dim")
    narrate(f"\n{verdict.words}", "bold")
    full, empty = "#." if console.options.ascii_only else "█░"
    width = max((cell_len(line.bot) for line in verdict.favourites), default=0)
    for line in verdict.favourites:
        chance = line.chance_best or 0
        bar = (full * round(chance * _BAR_CELLS)).ljust(_BAR_CELLS, empty)
        name = line.bot + " " * (width - cell_len(line.bot))
        say(f"  {name}  {bar} {percent(chance):>4} to be the best")
    if verdict.play_off and suggest_play_off:
        say("\nTo settle it, the organiser can run a play-off:")
        for each in verdict.play_off:
            say(f"  {each}")
