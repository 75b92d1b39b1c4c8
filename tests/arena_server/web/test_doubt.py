"""How sure the standings are, and which ratings are current, on every surface."""

import json

import pytest

from arena.errors import NotFoundError
from arena.plain import to_plain
from arena_server.store.models import utc_now
from tests.arena_server.tournaments.scripted_arena import ScriptedArena
from tests.arena_server.uploads.test_deadlines import upload
from tests.arena_server.web.visiting import Document, Visitor
from tests.support.server import Server


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    """a/x@1 beat b/x@1 on one board in "short" and on thirty in "long". a/x@2 has not played."""
    data = tmp_path_factory.mktemp("doubt")
    arena = ScriptedArena(data)
    arena.add_bots("a/x", "b/x")
    for bot in ("a/x", "b/x"):
        upload(arena, bot, "first", utc_now())
    for name, boards in (("short", 1), ("long", 30)):
        arena.begin(name, "a/x", "b/x", rounds=1, boards=boards)
        arena.play_out(name)
    upload(arena, "a/x", "second", utc_now())
    arena.engine.dispose()
    server = Server(data, web=True)
    yield server
    server.close()


def test_a_medal_is_solid_only_once_its_place_is_settled(hosted):
    def rows(name):
        page = Document(Visitor(hosted).get(f"/tournaments/{name}").text)
        return page.text, [found["class"] for _, found in page.elements if "data-key" in found]

    text, classes = rows("short")
    assert "First place is too close to call." in text and "--keep-versions" in text
    assert classes == ["unsettled place-1", "unsettled place-2"]
    text, classes = rows("long")
    assert "a/x@1 is the best" in text and "play-off" not in text
    assert classes == ["podium place-1", "podium place-2"]


def test_the_api_the_site_and_the_log_state_the_same_doubt(hosted):
    lines = to_plain(hosted.organiser.standings("short"))
    assert 0.5 < lines[0]["chance_best"] < 0.95
    site = json.loads(Visitor(hosted).get("/api/v1/tournaments/short/standings").text)
    assert site["items"] == lines == next(hosted.organiser.log("short"))["standings"]


def test_ratings_can_be_anchored_and_narrowed_to_current_versions(hosted):
    client = hosted.organiser
    a, b = client.ratings()
    ahead, anchor = client.ratings(anchor="B/x")
    assert (anchor.bot, anchor.low, anchor.elo, anchor.high) == ("b/x@1", 1500, 1500, 1500)
    assert ahead.elo - 1500 == pytest.approx(a.elo - b.elo, abs=0.01)
    # Of two bots, each is half the difference from their mean.
    assert ahead.high - ahead.low == pytest.approx(2 * (a.high - a.low), rel=0.05)
    site = json.loads(Visitor(hosted).get("/api/v1/ratings?anchor=a/x@1&current=true").text)
    assert site["anchor"] == "a/x@1"
    assert site["items"] == to_plain(client.ratings(anchor="a/x@1", current=True))
    assert [each["bot"] for each in site["items"]] == ["b/x@1"]
    with pytest.raises(NotFoundError, match='"a/x@2" can\'t be the anchor'):
        client.ratings(anchor="a/x")
    assert Visitor(hosted).get("/ratings?current=perhaps").status == 400


def test_the_ratings_page_shows_current_versions_first(hosted):
    text = Document(Visitor(hosted).get("/ratings").text).text
    assert text.index("b/x@1") < text.index("not current") < text.index("a/x@1")
