"""The replay in a real browser, opened from disk as `arena replay --html` leaves it."""

import re

import pytest
from playwright.sync_api import expect

from arena_core.match_log.lines import match_data
from arena_core.viewer import standalone_html
from scopone import DECK, Deal
from tests.arena_core.viewer.test_data import forfeit, record

pytestmark = pytest.mark.browser

MATCH = record()
LINE = match_data(MATCH)


@pytest.fixture
def show(page, tmp_path):
    def show(line=LINE, link=""):
        file = tmp_path / "replay.html"
        file.write_text(standalone_html(line), encoding="utf-8")
        page.goto(file.as_uri() + link)

    return show


def cards_in(page, place):
    return page.locator(f"{place} [data-card]").evaluate_all("all => all.map(c => c.dataset.card)")


def expect_at(page, place):
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", place)


def expect_score(page, score):
    expect(page.locator(".ct-points strong")).to_have_text([str(points) for points in score])


def test_stepping_to_the_end_shows_the_engines_positions_and_the_logged_score(page, show):
    show()
    seen = page.evaluate("""() => {
        const next = document.querySelector("[data-part=forward]"), seen = {};
        const within = (place) => [...document.querySelectorAll(`${place} [data-card]`)]
            .map((card) => card.dataset.card).sort();
        for (; next.ariaDisabled !== "true"; next.click()) {
            const places = [0, 1, 2, 3].map((seat) => `[data-seat="${seat}"]`).concat(".ct-table");
            seen[document.querySelector("[type=range]").ariaValueText] = places.map(within);
        }
        return seen;
    }""")
    for number, logged in enumerate(MATCH.outcome.deals):
        deal = Deal.shuffled(MATCH.plan.seed, number, MATCH.plan.rules)
        for move, play in enumerate(logged.plays, 1):
            deal = deal.after(play.move)
            position = [sorted(map(str, held)) for held in (*deal.hands, deal.table)]
            assert seen[f"Deal {number + 1}, move {move}"] == position
    expect_score(page, LINE["score"])
    expect(page.locator("caption")).to_contain_text(f"{LINE['entrants'][LINE['winner']]} wins")


def test_links_open_a_move_with_its_capture_time_fault_and_scopa(page, show):
    show(link="#deal=2&move=1")
    play = LINE["deals"][1]["plays"][0]
    assert cards_in(page, ".ct-haul") == [play["card"], *play["captured"]]
    expect(page.locator(".ct-caption")).to_contain_text("10 ms")

    show(link="#deal=1&move=6")
    expect(page.locator(".ct-caption")).to_contain_text("timeout")
    expect(page.locator("[aria-live]")).to_contain_text("East ran out of time")

    scopa = [play["scopa"] for play in LINE["deals"][0]["plays"]].index(True)
    page.locator(".ct-move").nth(scopa).click()
    expect(page.locator(".ct-table")).to_have_text("Scopa!")
    page.get_by_role("button", name="Next move").click()
    expect(page).to_have_url(re.compile(f"#deal=1&move={scopa + 2}$"))
    page.reload()
    expect_at(page, f"Deal 1, move {scopa + 2}")


def test_link_to_no_move_opens_the_start(page, show):
    show(link="#deal=99&move=x&seat=7")
    expect_at(page, "Deal 1, as dealt")


def test_keyboard_steps_jumps_and_itemises_a_deal(page, show):
    show()
    for key, place in [
        ("ArrowLeft", "Deal 1, as dealt"),
        ("ArrowRight", "Deal 1, move 1"),
        ("End", "Result"),
        ("Home", "Deal 1, as dealt"),
        ("Shift+ArrowRight", "Deal 1, score"),
    ]:
        page.keyboard.press(key)
        expect_at(page, place)
    items = ["Carte", "Denari", "Settebello", "Primiera", "Scope", "This deal", "Match"]
    expect(page.get_by_role("rowheader")).to_have_text(items)
    points = page.get_by_role("row", name="This deal").get_by_role("cell")
    expect(points).to_have_text([str(each) for each in LINE["deals"][0]["points"]])

    page.locator(".ct-move[tabindex='0']").press("ArrowUp")
    page.keyboard.press("ArrowUp")
    expect_at(page, "Deal 1, move 35")
    expect(page.locator(".ct-move[aria-current]")).to_be_focused()


def test_scrubbing_then_playing_runs_to_the_end_and_stops(page, show):
    page.clock.install()
    show()
    slider = page.get_by_role("slider")
    slider.fill(str(int(slider.get_attribute("max")) - 3))
    expect_at(page, f"Deal {len(LINE['deals'])}, move 35")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.clock.run_for(20_000)
    expect_at(page, "Result")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_seat_view_shows_no_card_or_time_of_another_seat(page, show):
    show()
    page.get_by_label("Hands shown").select_option("1")
    expect(page).to_have_url(re.compile("&seat=1$"))
    page.reload()
    first = LINE["deals"][0]
    assert sorted(cards_in(page, ".ct")) == sorted(first["hands"][1] + first["table"])
    expect(page.locator(".ct-token")).to_have_count(0)
    expect(page.get_by_role("group", name="North’s hand, 9 hidden cards")).to_be_visible()
    page.locator(".ct-move").nth(3).click()
    expect(page.locator(".ct-time")).to_have_text(["20 ms"])


def test_names_that_are_html_stay_text(page, show):
    names = ("</script><script>alert(1)</script>", "<img src=x onerror=alert(1)><!--")
    show(match_data(record(names=names)) | {"tournament": "</title><i>cup"}, "#end")
    expect(page.locator(".ct-side bdi")).to_have_text(list(names))
    expect(page.locator("thead bdi")).to_have_text(list(names))
    expect(page.locator("img, i")).to_have_count(0)
    assert page.title().startswith(names[0])


@pytest.mark.parametrize(
    ("sides", "moves", "verdict", "note"),
    [
        ({1}, 6, "rossi/greedy wins 11–0 by forfeit.", "cut short after 6 moves"),
        ({0, 1}, 0, "Both sides forfeit, so nobody wins.", "none was played"),
    ],
)
def test_forfeit_says_how_the_match_ended(page, show, sides, moves, verdict, note):
    line = match_data(forfeit(sides, moves))
    show(line)
    page.keyboard.press("End")
    expect(page.locator("caption")).to_have_text(verdict)
    expect(page.get_by_role("cell", name=note)).to_be_visible()
    expect_score(page, line["score"])


def test_ten_card_hands_and_a_crowded_table_fit_a_phone(page, show):
    line = match_data(record("traditional-10", names=("w" * 64 + "/" + "w" * 64, "b/y")))
    line["deals"][0]["table"] = [str(card) for card in DECK[:24]]
    page.set_viewport_size({"width": 390, "height": 844})
    show(line)
    felt = page.locator(".ct-felt").bounding_box()
    boxes = page.locator("[data-card]").evaluate_all(
        "cards => cards.map((card) => card.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) == 64
    assert all(felt["x"] < box["left"] < box["right"] < felt["x"] + felt["width"] for box in boxes)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize(("preference", "moves"), [("no-preference", True), ("reduce", False)])
def test_cards_glide_unless_motion_is_reduced(page, show, preference, moves):
    page.emulate_media(reduced_motion=preference)
    show()
    running = page.evaluate("""() => {
        document.querySelector("[data-part=forward]").click();
        return document.getAnimations().length;
    }""")
    assert bool(running) == moves
