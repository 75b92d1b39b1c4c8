"""The live table in a real browser, fed by an event stream that the test writes."""

import json
import queue
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from jinja2 import Environment, FileSystemLoader
from playwright.sync_api import expect

from arena_core import viewer
from tests.arena_core.viewer.test_data import record, snapshot

pytestmark = pytest.mark.browser

VIEWER = Path(viewer.__file__).parent
PAGE = """{% import "table/table.html" as table %}<!doctype html><meta charset="utf-8">
<link rel="icon" href="/"><link rel="stylesheet" href="/static/theme.css">
{{ table.head() }}{{ table.live("/events") }}"""
MATCH = record(names=("<b>rossi</b>/x", "bianchi/y"))
HANG_UP = None


class Site(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/":
            templates = Environment(loader=FileSystemLoader(VIEWER / "templates"), autoescape=True)
            self.begin("text/html")
            self.wfile.write(templates.from_string(PAGE).render().encode())
        elif self.path == "/events":
            self.begin("text/event-stream")
            for name, data in iter(self.server.events.get, HANG_UP):
                self.wfile.write(f"retry: 10\nevent: {name}\ndata: {json.dumps(data)}\n\n".encode())
        else:
            super().do_GET()

    def begin(self, content_type):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Security-Policy", "default-src 'self'")
        self.end_headers()


@pytest.fixture
def send(page):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Site, directory=VIEWER)) as site:
        site.events = queue.Queue()
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        try:
            page.goto(f"http://127.0.0.1:{site.server_port}/")
            yield site.events.put
            page.goto("about:blank")
        finally:
            site.events.put(HANG_UP)
            site.shutdown()


def test_table_follows_skips_reconnects_and_the_next_match_to_the_end(page, send):
    story, score = page.locator(".ct-story"), page.locator(".ct-points strong")
    expect(story).to_contain_text("taking their seats")
    send(("match", snapshot(MATCH, 3)))
    expect(story).to_contain_text("Deal 1, move 3")
    expect(page.locator(".ct-side bdi")).to_have_text(list(MATCH.plan.entrants))
    expect(page.locator(".ct-seat .ct-card")).to_have_count(33)
    expect(page.locator(".ct-seat [data-card]")).to_have_count(0)

    send(HANG_UP)
    send(("match", snapshot(MATCH, 3)))
    send(("match", snapshot(MATCH, 41)))
    expect(story).to_contain_text("Deal 2, move 5")
    expect(score).to_have_text([str(points) for points in MATCH.outcome.deals[0].points])
    expect(page.get_by_role("table", name="Deal 1")).to_be_visible()

    send(("match", snapshot(MATCH)))
    expect(score).to_have_text([str(points) for points in MATCH.outcome.score])
    send(("match", snapshot(MATCH, 0, "second")))
    expect(story).to_contain_text("Deal 1, as dealt")
    expect(score).to_have_text(["0", "0"])

    send(("end", {"url": "/results"}))
    expect(page.get_by_role("link", name="See the results")).to_have_attribute("href", "/results")
    expect(page.get_by_role("status")).to_have_text("This pairing has ended.")


def test_hidden_tab_gives_up_its_connection_until_it_is_seen_again(page, send):
    def set_hidden(hidden):
        page.evaluate(
            """(value) => {
                Object.defineProperty(document, "hidden", { value, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )

    expect(page.get_by_role("status")).to_have_text("Live")
    with page.expect_event("requestfailed"):
        set_hidden(True)
    send(HANG_UP)
    with page.expect_request("**/events"):
        set_hidden(False)


def test_pause_holds_the_table_until_it_is_resumed(page, send):
    story = page.locator(".ct-story")
    send(("match", snapshot(MATCH, 3)))
    expect(story).to_contain_text("move 3")
    page.get_by_role("button", name="Pause").click()
    # The browser comes back for more only after it has handled all that came before.
    with page.expect_request("**/events"):
        send(("match", snapshot(MATCH, 9)))
        send(HANG_UP)
    expect(story).to_contain_text("move 3")
    page.get_by_role("button", name="Resume").click()
    expect(story).to_contain_text("move 9")
