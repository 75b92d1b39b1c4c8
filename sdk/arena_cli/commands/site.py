"""`arena site …`."""

from datetime import datetime
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from arena.errors import InvalidError
from arena.files import SETTINGS_BYTES, read_text
from arena_cli.commands.server_options import open_client
from arena_cli.terminal.output import JsonFlag, print_json, say

if TYPE_CHECKING:
    from arena.values import Post

app = typer.Typer(help="The site's title, introduction and announcements.", no_args_is_help=True)


@app.command()
def show(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Print the title, the introduction and the announcements, newest first."""
    text = open_client(ctx).site_text()
    if as_json:
        print_json(text)
        return
    if text.title:
        say(f"{text.title}\n", "bold")
    if text.introduction:
        say(f"{text.introduction.expandtabs(4)}\n")
    for post in text.announcements:
        _print_post(post)
    if not text.announcements:
        say("There are no announcements.")


@app.command("set")
def set_text(
    ctx: typer.Context,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Heads every page. "" removes it.')
    ] = None,
    introduction: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Markdown for the home page. "" removes it.')
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="Read the introduction from this.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Set the title, the introduction or both."""
    if introduction and introduction.endswith(".md") and len(introduction.split()) == 1:
        raise InvalidError(f"--introduction takes the text itself. Use: --file {introduction}")
    introduction = _written(introduction, file)
    if title is None and introduction is None:
        raise InvalidError("give --title, --introduction or --file.")
    text = open_client(ctx).set_site_text(title=title, introduction=introduction)
    if as_json:
        print_json(text)
        return
    if title is not None:
        say(f'The title is "{text.title}".' if text.title else "Removed the title.")
    if introduction is not None:
        say("Set the introduction." if text.introduction else "Removed the introduction.")


@app.command()
def announce(
    ctx: typer.Context,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="Markdown.")] = None,
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="Read the text from this.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Put an announcement on the home page and in the hall view."""
    if (text := _written(text, file)) is None:
        raise InvalidError("give the announcement's text, or --file FILE.")
    post = open_client(ctx).announce(text)
    if as_json:
        print_json(post)
    else:
        say(f"Announced. To take it back: arena site retract {post.number}")


@app.command()
def retract(
    ctx: typer.Context,
    number: Annotated[int, typer.Argument(min=1, help="As `arena site show` prints it.")],
    as_json: JsonFlag = False,
) -> None:
    """Take an announcement off the site. It stays in the history."""
    post = open_client(ctx).retract_announcement(number)
    if as_json:
        print_json(post)
    else:
        say(f"Announcement {post.number} is off the site.")


@app.command()
def history(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Print every title, introduction and announcement there has been, with who posted it."""
    posts = open_client(ctx).posts()
    if as_json:
        print_json(posts)
        return
    for post in posts:
        _print_post(post)
    if not posts:
        say("Nothing has been posted.")


def _written(text: str | None, file: Path | None) -> str | None:
    if file and text is not None:
        raise InvalidError("give the text or --file, not both.")
    return read_text(file, SETTINGS_BYTES) if file else text


def _print_post(post: "Post") -> None:
    heading = f"{post.kind.capitalize()} {post.number}, by {post.by}, {_local(post.at)}"
    if post.retracted_at:
        heading += f"; retracted by {post.retracted_by}, {_local(post.retracted_at)}"
    say(heading, "bold")
    say(indent(post.text.expandtabs(4) or "(removed)", "   ") + "\n")


def _local(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M %Z}"
