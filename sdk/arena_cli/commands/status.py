"""`arena status`."""

import typer

from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, print_json, say
from arena_core.base.phrases import count, duration


def status(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Show the workers, the queue, the clocks' load and the connected bots."""
    from arena_cli.terminal.render import print_table

    client = open_client(ctx)
    now = client.status()
    if as_json:
        print_json(now)
        return
    say(f"Scopone Arena {now.version} at {client.endpoint.address}, up {duration(now.uptime_s)}")
    for trouble in now.troubles:
        say(f"Trouble: {trouble}", "yellow")
    playing = f"{count(now.jobs_running, 'job')} being played, {now.jobs_waiting:,} waiting"
    say(f"Queue: {playing}, {count(now.trials, 'upload')} on trial\n")
    print_table(
        ["Tables at", ">Busy", ">CPUs", "Runtimes"],
        (
            [
                w.name,
                f"{w.busy}/{w.tables}",
                w.cpus,
                w.trouble or " ".join(r.name for r in w.runtimes),
            ]
            for w in now.workers
        ),
    )
    say()
    if loads := {worker.name: worker.load for worker in now.workers if worker.load}:
        print_table(
            [
                "Clocks at",
                ">Lag",
                ">Turns out",
                ">Turns held",
                ">Tables held",
                ">Excused",
                ">In doubt",
            ],
            (
                [
                    name,
                    f"{load.lag_ms:.1f} ms",
                    load.turns_in_flight,
                    load.turns_held,
                    load.tables_held,
                    f"{load.excused_s:,.1f} s",
                    load.doubtful_replies,
                ]
                for name, load in loads.items()
            ),
        )
        say()
    if now.bots:
        print_table(["Connected bot", ">Capacity"], ([b.bot, b.capacity] for b in now.bots))
    else:
        say("No remote bot is connected.")
