"""Following a tournament as it is played."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from arena.client import Client
from arena.errors import UnavailableError
from arena.values import Act, Tournament, TournamentState
from arena_cli.terminal.bracket import print_any_bracket
from arena_cli.terminal.estimate import time_left_s
from arena_cli.terminal.output import console, errors, narrate, print_json
from arena_cli.terminal.render import print_standings
from arena_cli.terminal.summary import notice, status
from arena_core.base.phrases import duration


def match_bar(screen: Console) -> Progress:
    """A bar that counts matches. It shows only on a terminal, and leaves nothing behind."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=None),
        TextColumn("{task.completed:,.0f}/{task.total:,.0f} matches"),
        TimeElapsedColumn(),
        console=screen,
        transient=True,
        disable=not screen.is_interactive,
    )


def watch_to_the_end(client: Client, name: str, *, as_json: bool) -> None:
    """Shows a tournament's progress, and then its standings."""
    ended = follow(client, name, errors if as_json else console)
    standings = client.standings(ended.name)
    if as_json:
        print_json({"tournament": ended, "standings": standings})
    else:
        print_any_bracket(client, ended)
        print_standings(client.details(ended.name), standings)


def follow(
    client: Client,
    name: str,
    screen: Console = console,
    watch: Callable[..., Iterator[Tournament]] | None = None,
) -> Tournament:
    """Shows progress as a bar, or else as lines, and returns the tournament when it is over."""
    printed: object = None
    state, acts = None, tuple[Act, ...]()

    def on_outage(error: UnavailableError) -> None:
        nonlocal printed
        printed = None
        narrate(f"Waiting for the server: {error}", screen=screen)

    with match_bar(screen) as bar:
        task = bar.add_task("", total=1, visible=False)
        for t in (watch or client.watch)(name, on_outage=on_outage):
            if t.state is TournamentState.RUNNING and t.state is not state:
                with suppress(UnavailableError):  # `watch` waits for the server
                    acts = client.details(t.name).acts
            state, left_s = t.state, time_left_s(t, acts, datetime.now(UTC))
            left = f" About {duration(left_s)} left." if left_s and left_s >= 1 else ""
            bar.update(
                task,
                description=f"Round {t.round} of {t.rounds}{'.' * bool(left)}{left}",
                completed=t.matches_played,
                total=t.matches_planned,
                visible=bool(t.matches_planned and t.round),
            )
            playing = t.state is TournamentState.RUNNING and t.matches_planned and not notice(t)
            if _progress_key(t) != printed and not t.state.over and (bar.disable or not playing):
                narrate(status(t) + left, screen=screen)
            printed = _progress_key(t)
    return t


def _progress_key(t: Tournament) -> tuple[object, ...]:
    """A new line is printed whenever this changes."""
    # With no planned end, a line for each hundred matches.
    tenths = 10 * t.matches_played // (t.matches_planned or 1000)
    entrants = t.entrants if t.round or t.state is TournamentState.OPEN else None
    return (t.state, notice(t), t.round, entrants, tenths)
