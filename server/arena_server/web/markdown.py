"""Markdown as HTML that the content security policy accepts. HTML in the source stays text."""

from collections.abc import Sequence
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def parse(text: str) -> list[Token]:
    tokens = _parser.parse(text)
    for token in tokens:
        if style := token.attrs.pop("style", None):  # a column's "text-align:right"
            token.attrSet("class", str(style).replace("text-align:", "align-"))
        if token.type in ("table_open", "fence"):
            token.attrSet("tabindex", "0")  # so that a keyboard can scroll it
    return tokens


def to_html(tokens: Sequence[Token]) -> Markup:
    return Markup(_parser.renderer.render(tokens, _parser.options, {}))


@lru_cache(maxsize=256)
def post_html(text: str, under: int) -> Markup:
    """The organiser's text, to stand under a heading of this level."""
    tokens = parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + under, 6)}"
        if token.children:
            token.children = [part for child in token.children for part in _without_image(child)]
    return to_html(tokens)


def _without_image(token: Token) -> list[Token]:
    """An image becomes a link to it, since a page may load nothing from another host."""
    if token.type != "image":
        return [token]
    source = str(token.attrs["src"])
    return [
        Token("link_open", "a", 1, attrs={"href": source}),
        Token("text", "", 0, content=token.content or source),
        Token("link_close", "a", -1),
    ]
