"""`arena runtime build` and `arena runtime add`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from arena.errors import InvalidError
from arena.printable import printable
from arena_cli.commands.server_options import refuse_access
from arena_cli.terminal.output import JsonFlag, errors, print_json, say

if TYPE_CHECKING:
    from arena_server.sandbox.docker.runtime_builder import RuntimeBuilder
    from arena_server.sandbox.docker.runtimes import RuntimeImage

app = typer.Typer()

Network = Annotated[
    str | None, typer.Option(metavar="NAME", help="The Docker network to fetch packages on.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show all that Docker prints.")]


class _WithPackageLists(TyperCommand):
    """Reads `--pip a b` as `--pip a --pip b`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt_out, option = list[str](), None
        for word in args:
            if word.startswith("-"):
                option = word if word in ("--pip", "--apt") else None
            elif option and spelt_out[-1] != option:
                spelt_out.append(option)
            spelt_out.append(word)
        return super().parse_args(ctx, spelt_out)


@app.command()
def build(
    ctx: typer.Context,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Default: all but python-ml.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="IMAGE", help="Default: debian:trixie-slim.")
    ] = None,
    network: Network = None,
    verbose: Verbose = False,
    as_json: JsonFlag = False,
) -> None:
    """Build the arena's runtimes, in this machine's Docker."""
    from arena_server.sandbox.docker.runtime_recipes import build_order, own_recipe

    refuse_access(ctx, "runtime build")
    built = []
    for name in build_order(names or []):
        with _builder(name, network, verbose) as builder:
            built.append(builder.make(own_recipe(name, base)))
        if not as_json:
            _print_made("Built", built[-1])
    if as_json:
        print_json(built)


@app.command(cls=_WithPackageLists)
def add(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="What bot.toml will call it.")],
    image: Annotated[
        str | None, typer.Option("--image", metavar="IMAGE", help="An image to start from.")
    ] = None,
    parent: Annotated[
        str | None, typer.Option("--from", metavar="RUNTIME", help="A runtime to start from.")
    ] = None,
    pip: Annotated[
        list[str] | None, typer.Option(metavar="PKG...", help="Python packages to install.")
    ] = None,
    apt: Annotated[
        list[str] | None, typer.Option(metavar="PKG...", help="Debian packages to install.")
    ] = None,
    memory_mb: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="More memory for its seats.")
    ] = None,
    network: Network = None,
    verbose: Verbose = False,
    as_json: JsonFlag = False,
) -> None:
    """Make a runtime of any image, or add packages to one, in this machine's Docker."""
    from arena_server.sandbox.docker.runtime_recipes import added_recipe

    refuse_access(ctx, "runtime add")
    if (image is None) == (parent is None):
        raise InvalidError("give either --image IMAGE or --from RUNTIME.")
    with _builder(name, network, verbose) as builder:
        source = builder.existing(parent or "") if image is None else image
        recipe = added_recipe(name, source, pip=pip or (), apt=apt or (), memory_mb=memory_mb)
        added = builder.make(recipe)
    if as_json:
        print_json(added)
    else:
        _print_made("Added", added)
        say(f'A bot asks for it in bot.toml: runtime = "{added.name}"')


@contextmanager
def _builder(name: str, network: str | None, verbose: bool) -> Iterator["RuntimeBuilder"]:
    from rich.text import Text

    from arena_server.sandbox.docker.runtime_builder import RuntimeBuilder

    with errors.status(Text(printable(f"Building {name}"))) as status:

        def report(line: str) -> None:
            if verbose:
                errors.print(printable(line), soft_wrap=True)
            else:
                status.update(Text(printable(f"Building {name}: {line[:60]}")))

        with closing(RuntimeBuilder(report, network)) as builder:
            yield builder


def _print_made(verb: str, runtime: "RuntimeImage") -> None:
    say(f"{verb} {runtime.name}: {', '.join(runtime.versions) or runtime.architecture}")
