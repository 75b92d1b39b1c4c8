"""The page that `arena replay --review --html` saves, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from arena_cli import main
from arena_core.match_log.lines import match_line
from tests.arena_core.viewer.test_data import record

pytestmark = pytest.mark.browser


def test_mistakes_are_marked_with_each_moves_worth_but_not_for_a_hidden_hand(page, tmp_path):
    log, file = tmp_path / "log.jsonl", tmp_path / "match.html"
    log.write_bytes(match_line(record()))
    assert main(["replay", str(log), "--review", "--html", str(file)]) == 0
    page.goto(file.as_uri())
    match = json.loads(page.locator("[data-part=match]").text_content())
    plays = [play for deal in match["deals"] for play in deal["plays"]]
    mistakes = [play for play in plays if play.get("review", {}).get("mistake")]
    expect(page.locator(".ct-mark-mistake")).to_have_count(len(mistakes))

    page.get_by_role("button", name="Next mistake").click()
    page.keyboard.press("m")
    panel, play = page.get_by_role("group", name="Review of this move"), mistakes[1]
    expect(panel).to_contain_text(f"Loses {play['review']['loss']:.1f}")
    expect(panel.get_by_role("listitem")).to_have_count(len(play["review"]["moves"]))
    expect(panel.locator(".ct-badge")).to_have_text(["better", "played"])
    expect(page.locator(".ct-move[aria-current] .ct-mistake")).to_be_visible()

    page.get_by_label("Hands shown").select_option(str((play["seat"] + 1) % 4))
    expect(panel).to_have_text("This seat's choices are hidden.")
