"""The manual of this version, and the files that it links to, by their paths in the repository."""

import posixpath
import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it.token import Token
from markupsafe import Markup

import arena
from arena_core.base.shipped import shipped
from arena_server.web import markdown

_FOLDERS = ("docs", "examples/bots", "proto")
_FILES = ("README.md", "LICENSE")
_MODULES = ("errors.py", "values.py")
# A checkout may also hold what was built or left there, which is not for the public.
_PUBLISHED = re.compile(r"([\w-]+/)+[\w-]+\.(md|png|svg|proto|py|[ch]pp|go|mod|java|js|rs|sh|toml)")


@dataclass(frozen=True)
class ManualPage:
    title: str
    html: Markup


@cache
def files() -> dict[str, Path]:
    found = {name: shipped(name) for name in _FILES}
    found |= {f"sdk/arena/{name}": Path(arena.__file__).with_name(name) for name in _MODULES}
    for folder in _FOLDERS:
        for file in sorted((root := shipped(folder)).rglob("*")):
            if _PUBLISHED.fullmatch(path := f"{folder}/{file.relative_to(root).as_posix()}"):
                found[path] = file
    return found


def files_in(folder: str) -> list[str]:
    return [path for path in files() if path.startswith(f"{folder}/")]


@cache
def contents() -> dict[str, list[tuple[str, str]]]:
    """The README's table of pages: each row's heading, with its pages' titles and paths."""
    table = files()["README.md"].read_text("utf-8").partition("## The manual")[2]
    rows = re.findall(r"^\| (.*?) \| (\[.*) \|$", table, re.MULTILINE)
    return {
        heading: re.findall(r"\[(.*?)\]\((.*?)\)", links.replace("`", ""))
        for heading, links in rows
    }


@cache
def page(path: str) -> ManualPage:
    """Its headings have the ids that GitHub gives them, which are those that links use."""
    tokens, titles = markdown.parse(files()[path].read_text("utf-8")), []
    for before, token in pairwise(tokens):
        if before.type == "heading_open":
            titles.append(title := "".join(child.content for child in token.children or ()))
            before.attrSet("id", re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"))
        _unlink_missing(token.children or [], posixpath.dirname(path))
    return ManualPage(titles[0] if titles else path, markdown.to_html(tokens))


def _unlink_missing(inline: list[Token], folder: str) -> None:
    """A link to what only the repository has, such as a test, is left as its text."""
    missing = False
    for token in inline:
        if token.type == "link_open":
            target = str(token.attrs["href"]).partition("#")[0]
            path = posixpath.normpath(posixpath.join(folder, target))
            missing = bool(target) and not (":" in target or path in files() or files_in(path))
        if missing and token.tag == "a":
            token.tag, token.attrs = "span", {}
