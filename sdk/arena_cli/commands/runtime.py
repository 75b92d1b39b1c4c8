"""`arena runtime …`: `list` is here, and `build` and `add` are the server's."""

import typer

from arena_cli.commands.server_options import open_client
from arena_cli.commands.server_plugin import server_group
from arena_cli.terminal.output import JsonFlag, print_json, say

app = server_group("runtime", "build", "add")
app.info.help = "Build and list what hosted bots run in."
app.info.no_args_is_help = True


@app.command("list")
def list_runtimes(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the arena's runtimes, with their versions, packages and limits."""
    from arena_cli.terminal.render import print_facts

    runtimes = open_client(ctx).runtimes()
    if as_json:
        print_json(runtimes)
        return
    if not runtimes:
        say("This arena has no runtimes. Its organiser can build them: arena runtime build")
        say("If it uses workers, their runtimes are listed only while one is running.")
    for runtime in runtimes:
        limits = {
            "MB of memory": runtime.memory_mb,
            "processes": runtime.processes,
            "MB of scratch space": runtime.scratch_mb,
        }
        facts = {
            "Versions": runtime.versions,
            "Packages": runtime.packages,
            "Limits": [f"{amount} {unit}" for unit, amount in limits.items() if amount],
            "Architecture": [runtime.architecture],
        }
        say(runtime.name, "bold")
        print_facts([(label, ", ".join(items)) for label, items in facts.items() if items])
