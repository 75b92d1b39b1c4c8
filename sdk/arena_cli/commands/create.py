"""`arena tournament create`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.plain import to_plain
from arena_cli.commands import options
from arena_cli.commands.options import option
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, print_json, say, warn
from arena_core.base.phrases import command


def create(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Its name.")] = None,
    file: Annotated[Path | None, option("FILE", "Settings in TOML; flags override them.")] = None,
    format: Annotated[
        str | None,
        option("NAME", "swiss (the default), round-robin, adaptive, ladder or knockout."),
    ] = None,
    rounds: Annotated[int | None, option("N", "Swiss only. Default: to suit the field.")] = None,
    matches: Annotated[int | None, option("N", "Adaptive: the most matches to play.")] = None,
    places: Annotated[int | None, option("K", "Adaptive: places to settle. Default: 1.")] = None,
    confidence: Annotated[
        float | None, option("P", "Adaptive: stop when this sure; 1 for never. Default: 0.95.")
    ] = None,
    min_matches: Annotated[
        int | None, option("N", "Adaptive: matches for everyone. Default: 20.")
    ] = None,
    boards: options.Boards = None,
    third_place: Annotated[
        bool | None, typer.Option(help="Knockout: play for third place.")
    ] = None,
    more_boards: Annotated[
        int | None, option("N", "Knockout: boards that each round adds.")
    ] = None,
    extra_boards: Annotated[
        int | None, option("N", "Knockout: boards for a level tie. Default: as many again.")
    ] = None,
    embargo: Annotated[bool | None, typer.Option(help="Knockout: play now, reveal later.")] = None,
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
    partner: Annotated[str | None, option("BOT", "A house bot to partner everyone.")] = None,
    per_team: Annotated[int | None, option("N", "Most bots from a team. Default: 1.")] = None,
    hosted_only: Annotated[bool | None, typer.Option(help="Keep remote bots out.")] = None,
    invite_only: Annotated[bool | None, typer.Option(help="Admit only invited teams.")] = None,
    invite: Annotated[list[str] | None, option("TEAM", "Invite a team; may be repeated.")] = None,
    qualify_from: Annotated[str | None, option("NAME", "Enter that tournament's best.")] = None,
    qualify_top: Annotated[int | None, option("N", "How many of them qualify.")] = None,
    keep_versions: Annotated[
        bool | None, typer.Option(help="They play the versions that qualified.")
    ] = None,
    auto_enter: Annotated[
        bool | None, typer.Option(help="Enter every active bot when entries close.")
    ] = None,
    starts_at: Annotated[
        str | None, option("TIME", '"2030-01-31 18:00", "tomorrow 9am", "in 30m".')
    ] = None,
    ends_at: Annotated[str | None, option("TIME", "Ladder: when it finishes.")] = None,
    cron: Annotated[str | None, option("EXPR", 'Repeat: "30 2 * * *" is daily at 02:30.')] = None,
    timezone: Annotated[str | None, option("ZONE", "Default: this machine's zone.")] = None,
    closes_at: Annotated[str | None, option("TIME", "When entries close.")] = None,
    close_before_s: Annotated[
        str | None,
        option("SPAN", "Or: how long before each start.", "--close-before", "--close-before-s"),
    ] = None,
    pause_s: Annotated[
        str | None, option("SPAN", 'Between rounds: "90s", "5m".', "--pause", "--pause-s")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Create a tournament, or a recurring event."""
    from arena.tournament_file import make_plan, read_plan
    from arena_cli.terminal.estimate import estimate_duration
    from arena_cli.terminal.render import print_facts
    from arena_cli.terminal.summary import facts, signing_key, worst_case_s
    from arena_core.formats.registry import FORMATS

    given = given_settings(ctx.params)
    plan = read_plan(file, **given) if file else make_plan(**given)
    client = open_client(ctx)
    created = client.create_tournament(plan.name, plan.settings, invite=plan.invite)
    chosen = FORMATS[created.settings.format]
    estimate = None if chosen.continuous else estimate_duration(client, created, len(plan.invite))
    if estimate and (why := chosen.start_refusal(created.settings, estimate.entrants)):
        warn(f"It can't start if every team enters: {why}.")
    key = signing_key(client)
    if as_json:
        more = {"worst_case_s": worst_case_s(created), "estimate": estimate, "signing_key": key}
        print_json(to_plain(created) | more)
        return
    run = f"; its first run is {created.name}" if created.event else ""
    say(f"Created {created.event or created.name}{run}.\n", "bold")
    print_facts(facts(created, estimate, key))
    say("\nPublish the commitment and the key now: they let anyone check the log. Next:")
    name = created.event or created.name
    if not (created.settings.auto_enter or created.settings.qualify_from):
        say(f"  {command('tournament', 'enter', name)} BOT...")
    if created.starts_at:
        say(f"  {command('tournament', 'watch', created.name)}")
    else:
        flags = [] if chosen.continuous else ["--wait"]
        say(f"  {command('tournament', 'start', name, flags=flags)}")


def given_settings(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Each parameter of `create` is named for the setting that it gives."""
    return {
        key: value
        for key, value in flags.items()
        if key not in ("file", "as_json") and value not in (None, (), [])
    }
