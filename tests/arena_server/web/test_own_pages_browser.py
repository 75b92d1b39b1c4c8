"""A team's day and the organiser's in Chromium, on a phone's screen and without a pointer."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.arena_server.web.signing_in import TALKING_BOT
from tests.support.server import unique

pytestmark = pytest.mark.browser

expect.set_options(timeout=30_000)

_DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    document.querySelector(".drop-zone").dispatchEvent(drop);
}"""


def press(page, control):
    """Reaches a control with Tab, on a page that fits the screen, and presses Enter."""
    expect(control).to_be_visible()
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    handle = control.element_handle()
    for _ in range(150):
        if handle.evaluate("control => control === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {control}")


def sign_in(page, token):
    expect(page.get_by_label("Your token")).to_be_focused()
    page.keyboard.insert_text(token)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("/(team|organiser)$"))


def test_team_uploads_enters_and_studies_a_fault_and_the_organiser_starts(uploads_server, page):
    organiser, team, cup = uploads_server.organiser, uploads_server.add_team(), unique("cup")
    starts_at = datetime.now(UTC) + timedelta(hours=1)
    organiser.create_tournament(cup, rounds=1, boards=1, target=1, starts_at=starts_at)
    organiser.enter(cup, "house/random")
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(uploads_server.web)
    press(page, page.get_by_role("navigation", name="Site").get_by_role("link", name="Sign in"))
    sign_in(page, team.token)
    assert page.evaluate("document.cookie") == ""
    countdown = page.get_by_role("listitem").filter(has_text=cup).get_by_role("timer")
    expect(countdown).to_have_text(re.compile(r"5\d min \d+ s left"))
    expect(countdown).not_to_have_text(countdown.inner_text())

    page.evaluate(_DROP, ["large.py", "#" * (2**20 + 1)])
    assert "over 1 MB" in page.evaluate("document.querySelector('[type=file]').validationMessage")
    page.evaluate(_DROP, ["bot.py", TALKING_BOT])
    press(page, page.get_by_role("button", name="Upload", exact=True))
    expect(page.get_by_role("heading", name="It passed")).to_be_visible()
    press(page, page.get_by_role("link", name="Back to your page"))
    press(page, page.get_by_role("button", name=f"Enter {cup}"))
    expect(page.get_by_text(f"Entered {team.name}/bot in {cup}.")).to_be_focused()

    press(page, page.get_by_role("button", name="Sign out"))
    sign_in(page, uploads_server.organiser_token)
    press(page, page.locator("summary", has_text=f"Start… {cup}"))
    press(page, page.get_by_role("button", name="Start now"))
    expect(page.get_by_text(f"Started {cup}.")).to_be_visible()
    organiser.wait(cup)

    press(page, page.get_by_role("button", name="Sign out"))
    sign_in(page, team.token)
    press(page, page.get_by_role("region", name="Latest faults").get_by_role("link").first)
    beside = page.locator(".bot-output [aria-current]")
    expect(beside).to_contain_text("out of ideas")
    move = int(beside.get_attribute("data-move"))
    for _ in range(2):
        page.keyboard.press("ArrowLeft")
    expect(beside).to_contain_text(f"<b>thinking</b> about move {move - 2}")
    expect(beside).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
