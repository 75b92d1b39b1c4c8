"""What the organiser writes on the home page, and steps that fit the server."""

import re
from pathlib import Path

import pytest
from starlette.datastructures import URL

from arena_server.base.config import Config
from arena_server.web.entry_steps import team_address
from tests.arena_server.web.visiting import Document, Visitor
from tests.support.server import unique

MARKDOWN = """# Prizes
**Bold** <marquee>raw</marquee> [bad](javascript:alert(1)) ![logo](https://example.org/logo.png)

| Place |
|--:|
| 1 |
"""


def words(visitor, path):
    return " ".join(Document(visitor.get(path).text).text.split())


def test_posts_are_markdown_and_never_html(server):
    organiser, visitor = server.organiser, Visitor(server)
    organiser.set_site_text(title="<marquee>Cup", introduction=MARKDOWN)
    post = organiser.announce(MARKDOWN)
    home, elsewhere = Document(visitor.get("/").text), words(visitor, "/ratings")
    organiser.set_site_text(title="", introduction="")
    organiser.retract_announcement(post.number)

    tags = [tag for tag, _ in home.elements]
    assert (tags.count("h1"), tags.count("strong"), tags.count("marquee")) == (1, 2, 0)
    assert home.text.count("<marquee>raw</marquee>") == 2
    assert ("td", {"class": "align-right"}) in home.elements
    assert [
        each for each in home.elements if ":" in each[1].get("href", each[1].get("src", ""))
    ] == [("a", {"href": "https://example.org/logo.png"})] * 2
    assert "Ratings · <marquee>Cup" in elsewhere
    assert "Prizes" not in words(visitor, "/")


def test_steps_upload_the_bot_once_the_contest_is_hosted_only(start_server):
    server = start_server("--sandbox", "process", web=True)
    text = words(Visitor(server), "/")
    assert "arena connect my_bot.py" in text
    assert "arena submit my_bot.py" in text

    server.organiser.create_tournament("by-invitation", invite_only=True)
    server.organiser.create_tournament("cup", hosted_only=True)
    text = words(Visitor(server), "/")
    assert "arena submit my_bot.py --name mine --for=cup" in text
    assert "arena tournament enter cup mine" in text
    assert "arena connect" not in text
    assert "takes no uploads" not in text

    server.organiser.edit_tournament("cup", auto_enter=True)
    text = words(Visitor(server), "/")
    assert "arena tournament enter" not in text
    assert "Swiss · automatic entry" in text
    assert "arena tournament enter" not in words(Visitor(server), "/tournaments/cup")


def test_steps_offer_no_upload_where_none_is_taken(server):
    assert "Or have it hosted" not in words(Visitor(server), "/")


@pytest.mark.parametrize(
    ("settings", "bound", "https", "flags"),
    [
        ({}, "0.0.0.0:50051", False, "arena.example:50051"),
        ({}, "0.0.0.0:50051", True, "arena.example:50051"),
        ({}, "127.0.0.1:50051", True, "arena.example:443 --tls"),
        ({"tls_cert": Path("cert")}, "0.0.0.0:50051", False, "arena.example:50051 --tls"),
        ({"public_address": "grpc.example:9"}, "0.0.0.0:50051", False, "grpc.example:9"),
        ({"public_address": "grpc.example:9"}, "0.0.0.0:50051", True, "grpc.example:9 --tls"),
        ({"public_address": "grpc.example:443"}, "[::]:50051", False, "grpc.example:443 --tls"),
    ],
)
def test_login_step_names_the_port_that_teams_can_reach(settings, bound, https, flags):
    found = team_address(Config(data=Path(), **settings), bound, URL("//arena.example/"), https)
    assert " ".join(found.flags) == f"--server {flags}"


def test_sentences_about_a_tournament_are_spaced_and_count_growing_ties(server):
    name, settings = unique("cup"), {"hosted_only": True, "auto_enter": True, "more_boards": 2}
    server.organiser.create_tournament(name, format="knockout", **settings)
    text = words(Visitor(server), f"/tournaments/{name}/about")
    server.organiser.cancel(name)
    assert "Hosted bots only. Active bots" in text
    assert not re.findall(r"[a-z]\.[A-Z]\w+", text)
    assert text.count("5 boards a tie at first, and 2 more each round") == 2
    assert "a pairing" not in text
