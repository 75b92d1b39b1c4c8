"""`arena tournament …` and `arena challenge`."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.plain import to_plain
from arena_cli.commands import options
from arena_cli.commands.create import create
from arena_cli.commands.edit import edit
from arena_cli.commands.housekeeping import delete_tournament
from arena_cli.commands.options import BotName, Reason, TournamentName, option
from arena_cli.commands.reveal import reveal, wait_until_played
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, narrate, print_json, say
from arena_core.base.phrases import command

if TYPE_CHECKING:
    from arena.values import Tournament

app = typer.Typer(help="Create, run and repair tournaments.", no_args_is_help=True)
app.command()(create)
app.command()(edit)
app.command("delete")(delete_tournament)
app.command()(reveal)


@app.command()
def enter(
    ctx: typer.Context,
    name: TournamentName,
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help="The bots to enter.")],
    as_json: JsonFlag = False,
) -> None:
    """Enter bots, all or none. The organiser may name a version: rossi/mine@3."""
    already_in: dict[str, str] = {}
    tournament = open_client(ctx).enter(name, *bots, on_already_in=already_in.__setitem__)
    entered = [bot for bot in bots if bot not in already_in]
    lines = [f"Entered {', '.join(entered)}."] if entered else []
    for entrant in already_in.values():
        is_fixed = "@" in entrant and tournament.settings.format != "ladder"
        fixed = " That version plays, whatever has been uploaded since." if is_fixed else ""
        lines.append(f"{entrant} was already in, so nothing changed.{fixed}")
    _report(tournament, as_json, "\n".join(lines))


@app.command()
def start(
    ctx: typer.Context,
    name: TournamentName,
    wait: Annotated[bool, typer.Option("--wait", help="Watch it to the end.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Close entries and start the first round."""
    client = open_client(ctx)
    started = client.start(name)
    if started.settings.embargo and wait:
        wait_until_played(client, started.name, as_json)
    elif started.settings.embargo:
        _report(
            started, as_json, then=command("tournament", "start", started.name, flags=["--wait"])
        )
    elif wait:
        watch(ctx, started.name, as_json)
    else:
        _report(started, as_json, then=command("tournament", "watch", started.name))


@app.command()
def watch(ctx: typer.Context, name: TournamentName, as_json: JsonFlag = False) -> None:
    """Show progress until the end, and then the standings."""
    from arena_cli.terminal.progress import watch_to_the_end

    watch_to_the_end(open_client(ctx), name, as_json=as_json)


@app.command()
def show(
    ctx: typer.Context,
    name: TournamentName,
    round: Annotated[int | None, option("N", "Its pairings. Default: the latest.", min=1)] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show settings, entrants, pairings and the organiser's acts."""
    from arena_cli.terminal.render import print_acts, print_facts, print_pairings, print_table
    from arena_cli.terminal.summary import facts, signing_key, status

    client = open_client(ctx)
    details = client.details(name)
    t = details.tournament
    pairings = client.pairings(t.name, round) if round or t.round else []
    key = signing_key(client)
    if as_json:
        # `entrants` is a number in a tournament; here it is the list itself.
        more = {"entrants": details.entrants, "pairings": pairings, "acts": details.acts}
        print_json(to_plain(t) | more | {"signing_key": key})
        return
    narrate(f"{status(t)}\n", "bold")
    print_facts(facts(t, key=key))
    if details.entrants:
        say("\nEntrants", "bold")
        rows = [[e.seed or "", e.bot, e.status, (e.sha256 or "")[:12]] for e in details.entrants]
        columns = 4 if any(each.sha256 for each in details.entrants) else 3
        print_table([">Seed", "Bot", "Status", "SHA-256"][:columns], (r[:columns] for r in rows))
    if pairings:
        print_pairings(pairings)
    print_acts(details.acts, t.settings.timezone)


@app.command("list")
def list_tournaments(
    ctx: typer.Context,
    practice: Annotated[bool, typer.Option("--practice", help="List challenges.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List tournaments, newest first."""
    from arena_cli.terminal.render import print_table

    found = open_client(ctx).tournaments(practice)
    if as_json:
        print_json(found)
    elif found:
        print_table(
            ["Name", "State", ">Entrants", ">Round", ">Matches", ">Start"], map(_row, found)
        )
    elif practice:
        say("No challenges yet. Make one: arena challenge BOT OPPONENT")
    else:
        say("No tournaments yet. Create one: arena tournament create NAME")


@app.command()
def invite(
    ctx: typer.Context,
    name: TournamentName,
    teams: Annotated[list[str], typer.Argument(metavar="TEAM...", help="The teams to invite.")],
    as_json: JsonFlag = False,
) -> None:
    """Let teams enter a tournament that is by invitation."""
    _report(open_client(ctx).invite(name, *teams), as_json, f"Invited {', '.join(teams)}.")


@app.command()
def withdraw(
    ctx: typer.Context,
    name: TournamentName,
    bot: BotName,
    reason: Reason = "",
    as_json: JsonFlag = False,
) -> None:
    """Take a bot out from the next round."""
    _report(open_client(ctx).withdraw(name, bot, reason), as_json, f"Withdrew {bot}.")


@app.command()
def pause(
    ctx: typer.Context, name: TournamentName, reason: Reason = "", as_json: JsonFlag = False
) -> None:
    """Start no more matches; those under way finish."""
    paused = open_client(ctx).pause(name, reason)
    _report(paused, as_json, then=command("tournament", "resume", paused.name))


@app.command()
def resume(
    ctx: typer.Context, name: TournamentName, reason: Reason = "", as_json: JsonFlag = False
) -> None:
    """End a pause, and try held pairings again."""
    _report(open_client(ctx).resume(name, reason), as_json)


@app.command()
def cancel(
    ctx: typer.Context, name: TournamentName, reason: Reason = "", as_json: JsonFlag = False
) -> None:
    """Stop for good, keeping what was played."""
    _report(open_client(ctx).cancel(name, reason), as_json)


@app.command()
def finish(
    ctx: typer.Context, name: TournamentName, reason: Reason = "", as_json: JsonFlag = False
) -> None:
    """End a ladder now, with its standings as the result."""
    client = open_client(ctx)
    finished = client.wait(client.finish(name, reason).name)
    _report(finished, as_json, then=command("standings", finished.name))


@app.command()
def disqualify(
    ctx: typer.Context,
    name: TournamentName,
    bot: BotName,
    reason: Reason = "",
    as_json: JsonFlag = False,
) -> None:
    """Put an entrant out, and rank it last."""
    _report(open_client(ctx).disqualify(name, bot, reason), as_json, f"Disqualified {bot}.")


@app.command()
def replay_round(
    ctx: typer.Context, name: TournamentName, reason: Reason = "", as_json: JsonFlag = False
) -> None:
    """Play the latest round again, on new cards."""
    client = open_client(ctx)
    # A finished tournament's secret is public, so its replay gets a new one.
    revealed = client.tournament(name).secret is not None
    replayed = client.replay_round(name, reason)
    if replayed.settings.embargo and not revealed:  # the act is hidden until its round is reached
        _report(replayed, as_json, "Discarded the matches, and replaying the latest round.")
        return
    what = [act for act in client.details(replayed.name).acts if act.kind == "replay"][-1].subject
    advice = " Publish that commitment now." if revealed else ""
    _report(replayed, as_json, f"Discarded the matches, and replaying {what}.{advice}")


@app.command()
def replay_pairing(
    ctx: typer.Context,
    name: TournamentName,
    pairing: Annotated[int, typer.Argument(metavar="N", min=0, help="Its # in: tournament show.")],
    reason: Reason = "",
    as_json: JsonFlag = False,
) -> None:
    """Play one pairing of the latest round again, on new cards."""
    client = open_client(ctx)
    replayed = client.replay_pairing(name, pairing, reason)
    if replayed.settings.embargo and replayed.reason:  # the act may be hidden for now
        _report(replayed, as_json, f"Discarded the matches, and replaying pairing {pairing}.")
        return
    act = [act for act in client.details(replayed.name).acts if act.kind == "replay"][-1]
    pairings = client.pairings(replayed.name, act.round)
    bots = " against ".join(next(each.entrants for each in pairings if each.pairing == pairing))
    done = f"Discarded the matches of {bots}, and replaying {act.subject}."
    _report(replayed, as_json, f"{done} Publish that commitment now.")


def challenge(
    ctx: typer.Context,
    bot: BotName,
    opponent: Annotated[str, typer.Argument(metavar="OPPONENT", help="Such as house/greedy.")],
    boards: options.Boards = None,
    rules: options.RuleSet = None,
    target: options.Target = None,
    hand_size: options.HandSize = None,
    take_all: options.TakeAll = None,
    figure_sums: options.FigureSums = None,
    must_capture: options.MustCapture = None,
    move_ms: options.ServerMoveMs = None,
    bank_ms: options.ServerBankMs = None,
    margin_ms: options.MarginMs = None,
    clock: options.Clock = None,
    startup_ms: options.StartupMs = None,
    fixed_pace: options.FixedPace = None,
    private: Annotated[
        bool, typer.Option("--private", help="Show it only to the two teams and the organisers.")
    ] = False,
    wait: Annotated[bool, typer.Option(help="Watch it to the end.")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Play unrated practice against another bot."""
    practice = open_client(ctx).challenge(
        bot,
        opponent,
        boards,
        options.chosen_rules(ctx),
        private=private,
        **options.chosen_clock(ctx),
    )
    if wait:
        watch(ctx, practice.name, as_json)
    else:
        _report(practice, as_json, then=command("tournament", "watch", practice.name))


def _report(tournament: "Tournament", as_json: bool, done: str = "", then: str = "") -> None:
    from arena_cli.terminal.summary import status

    if as_json:
        print_json(tournament)
        return
    narrate(f"{done}\n{status(tournament)}" if done else status(tournament))
    if then:
        say(f"Next: {then}")


def _row(t: "Tournament") -> list[object]:
    from arena_core.formats.field_words import awaits_auto_entry

    entrants = f"{t.entrants} + auto".removeprefix("0 + ") if awaits_auto_entry(t) else t.entrants
    start = f"{t.starts_at.astimezone():%Y-%m-%d %H:%M %Z}" if t.starts_at else ""
    return [t.name, t.state, entrants, f"{t.round}/{t.rounds}", t.matches_played, start]
