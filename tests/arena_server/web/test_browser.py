import re
import signal
import subprocess
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from arena_server.web import urls
from tests.arena_server.web.visiting import ODD_BOTS, ODD_CUP, held_tournament
from tests.support.server import ARENA, unique

pytestmark = pytest.mark.browser

expect.set_options(timeout=30_000)


def test_home_leads_to_a_replay_that_ends_with_the_logged_score(populated_server, page):
    page.goto(populated_server.web)
    page.get_by_role("link", name="Tournaments", exact=True).click()
    page.get_by_role("link", name=ODD_CUP).click()
    page.get_by_role("link", name="Replays").first.click()
    page.get_by_role("link", name=re.compile("Replay$")).first.click()
    page.wait_for_url("**/matches/*")
    [logged] = [match for match in populated_server.matches(ODD_CUP) if match["id"] in page.url]

    scrub = page.get_by_role("slider")
    for _ in range(int(scrub.get_attribute("max"))):
        page.keyboard.press("ArrowRight")
    expect(scrub).to_have_value(scrub.get_attribute("max"))
    sides = page.get_by_role("group", name="Score", exact=True).locator("> *")
    for side, (bot, points) in enumerate(zip(logged["entrants"], logged["score"], strict=True)):
        expect(sides.nth(side)).to_contain_text(bot)
        expect(sides.nth(side)).to_contain_text(re.compile(rf"(?<!\d){points}\s*/\s*11"))


def test_standings_change_without_a_reload_and_keep_the_focus(populated_server, page):
    with held_tournament(populated_server) as (name, bot):
        page.goto(populated_server.web + urls.tournament(name))
        points = page.locator(".standings .lead")
        expect(points).to_have_text(["0", "0"])
        page.get_by_role("link", name="Crosstable").focus()
        bot.go_on.set()
        expect(page.get_by_role("heading", name="Final standings")).to_be_visible()
    final = populated_server.organiser.standings(name)
    expect(points).to_have_text([{0: "0", 0.5: "½", 1: "1"}[line.points] for line in final])
    expect(page.locator(".standings .bot")).to_have_text([line.bot for line in final])
    expect(page.get_by_role("link", name="Crosstable")).to_be_focused()


def test_paused_page_catches_up_when_it_is_resumed(populated_server, page):
    populated_server.organiser.create_tournament(name := unique("cup"))
    page.goto(populated_server.web + urls.tournament(name))
    expect(page.get_by_text("This page updates by itself.")).to_be_visible()
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Pause updates").click()
    populated_server.organiser.enter(name, "house/greedy")
    page.get_by_role("button", name="Resume updates").click()
    expect(page.locator(".field .bot")).to_have_text("house/greedy")


def test_live_table_shows_the_cards_on_it_and_then_leads_to_the_replays(populated_server, page):
    with held_tournament(populated_server) as (name, bot):
        page.goto(populated_server.web + urls.tournament(name))
        page.get_by_role("link", name="Watch live").click()
        expect(page.locator(f"[data-card='{bot.view.plays[-1].card}']").first).to_be_visible()
        for card in bot.view.hand:
            expect(page.locator(f"[data-card='{card}']")).to_have_count(0)
    page.get_by_role("link", name="results").click()
    expect(page.get_by_role("heading", name="Replays")).to_be_visible()


def test_every_name_has_a_page_and_fits_a_phone(populated_server, page):
    page.set_viewport_size({"width": 390, "height": 844})
    for bot in ODD_BOTS:
        page.goto(f"{populated_server.web}/ratings")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.locator(".bot", has_text=bot).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(bot)
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_standings_show_every_column_without_scrolling(populated_server, page):
    page.goto(populated_server.web + urls.tournament(ODD_CUP))
    for width in (320, 390, 640, 704, 992, 1024, 1920):
        page.set_viewport_size({"width": width, "height": 844})
        expect(page.get_by_role("columnheader", name="Faults")).to_be_in_viewport()
        assert page.locator(".scroller").evaluate("p => p.scrollWidth - p.clientWidth") == 0, width


def test_times_are_the_readers_and_a_chosen_theme_lasts(populated_server, page):
    page.goto(populated_server.web + urls.tournament(".."))
    ended = populated_server.organiser.details("..").tournament.ended_at.astimezone(
        ZoneInfo("Europe/Rome")
    )
    expect(page.locator(".stage time")).to_contain_text(f"{ended.hour}:{ended:%M}")
    page.get_by_role("button", name="Dark theme").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_demo_keeps_its_site_open_until_it_is_interrupted(page, tmp_path):
    command = [*ARENA, "demo", "--serve", "--web-port=0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as demo:
        try:
            line = next(line for line in demo.stdout if "stays open" in line)
            page.goto(re.search(r"http://\S+", line)[0] + "/tournaments/demo")
            expect(page.locator(".standings tbody tr")).to_have_count(6)
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
