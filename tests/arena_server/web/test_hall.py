import pytest
from playwright.sync_api import expect

from arena_server.web.hall_slides import standings_slides
from tests.arena_server.tournaments.scripted_arena import ScriptedArena
from tests.arena_server.web.visiting import Document, Visitor, events, held_tournament
from tests.support.server import Server

expect.set_options(timeout=30_000)

BOTS = [f"team-{number:02}/bot" for number in range(60)]
FORMATS = ("swiss", "round-robin", "adaptive", "ladder", "knockout")
# The names that are on the screen, and not cut short.
IN_SIGHT = """() => [...document.querySelectorAll("#slide .bot")].filter((bot) => {
    const box = bot.getBoundingClientRect();
    const [slide, cell] = ["#slide", "th, .who"].map((s) => bot.closest(s).getBoundingClientRect());
    return box.top >= slide.top && box.bottom <= slide.bottom && box.right <= cell.right;
}).map((bot) => bot.textContent)"""


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """A server with a knockout of 60, paused in its first round."""
    (data := tmp_path_factory.mktemp("crowded") / "data").mkdir()
    scripted = ScriptedArena(data)
    scripted.add_bots(*BOTS)
    scripted.begin("cup", *BOTS, format="knockout")
    scripted.engine.dispose()
    server = Server(data, web=True)
    server.organiser.pause("cup")
    yield server
    server.close()


def first_event(server, name):
    with Visitor(server).opened(f"/tournaments/{name}/hall/events") as stream:
        return next(events(stream))[1]


def slides_in(event):
    return [a["data-slide"] for _, a in Document(event["html"]).elements if "data-slide" in a]


def test_every_line_of_the_standings_is_on_one_slide():
    for field in range(301):
        slides = standings_slides(range(field))
        assert [line for slide in slides for column in slide for line in column] == [*range(field)]
        assert all(len(slide) <= 2 and max(map(len, slide)) <= 15 for slide in slides)


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_has_slides(server, format):
    budget = {"matches": 20} if format == "adaptive" else {}
    name = server.begin("house/greedy", "house/random", format=format, target=1, **budget)
    if format == "ladder":
        server.organiser.finish(name)
    server.organiser.wait(name)
    shown = first_event(server, name)
    assert slides_in(shown) == ["standings-1", *["bracket-1"] * (format == "knockout")]
    assert "house/greedy" in Document(shown["html"]).text
    assert shown["tables"] == []


@pytest.mark.browser
def test_sixty_entrants_are_all_seen_on_a_projector(crowded, page):
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(f"{crowded.web}/tournaments/cup/hall?seconds=3600")
    for kind, parts in ("Standings", 2), ("Bracket", 4):
        seen = set()
        for part in range(1, parts + 1):
            expect(page.locator("#place")).to_have_text(f"{kind}, {part} of {parts}")
            seen |= set(page.evaluate(IN_SIGHT))
            assert page.evaluate("parseFloat(document.getElementById('slide').style.fontSize)") > 24
            page.keyboard.press("ArrowRight")
        assert seen == set(BOTS)


@pytest.mark.browser
def test_slides_turn_to_a_live_table_and_an_announcement_comes_up(populated_server, page):
    with held_tournament(populated_server) as (name, _):
        page.goto(f"{populated_server.web}/tournaments/{name}/hall?seconds=2")
        expect(page.locator("#slide .ct-signal")).to_have_text("Live")
        page.goto(f"{populated_server.web}/tournaments/{name}/hall?seconds=3600")
        expect(page.locator("#place")).to_have_text("Standings")
        post = populated_server.organiser.announce("Lunch is **served**")
        expect(page.locator("#slide strong")).to_have_text("served")
        populated_server.organiser.retract_announcement(post.number)
        expect(page.locator("#place")).to_have_text("Standings")
