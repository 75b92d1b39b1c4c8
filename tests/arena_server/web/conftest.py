import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.arena_server.web.visiting import ODD_BOTS, ODD_CUP, Visitor, playing
from tests.support.server import Server

# The browser talks to the tests' own servers, and to nobody else.
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop while it is open, which `asyncio.run` would refuse.

    So it is closed after each module, and a module that uses it calls no `asyncio.run`.
    """
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not installed: run .ci/browser")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=_OFFLINE)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab of its own. An error on its console fails the test."""
    context = browser.new_context(locale="en-GB", timezone_id="Europe/Rome")
    tab, errors = context.new_page(), []
    tab.on("console", lambda said: errors.append(said.text) if said.type == "error" else None)
    tab.on("pageerror", lambda error: errors.append(str(error)))
    yield tab
    seen = list(errors)
    context.close()
    assert seen == []


@pytest.fixture(scope="session")
def populated_server(tmp_path_factory):
    """A server on which ODD_BOTS and two house bots have played ODD_CUP, and house bots ".."."""
    server = Server(tmp_path_factory.mktemp("populated_server") / "data", web=True)
    organiser = server.organiser
    with playing(server, ODD_BOTS[0]), playing(server, ODD_BOTS[1]), playing(server, ODD_BOTS[2]):
        organiser.create_tournament(ODD_CUP, rounds=2, boards=1, per_team=2)
        organiser.enter(ODD_CUP, *ODD_BOTS, "house/greedy", "house/random")
        organiser.start(ODD_CUP)
        organiser.wait(ODD_CUP)
    organiser.disqualify(ODD_CUP, ODD_BOTS[0], "<img src=x> in its name")
    organiser.create_tournament("..", rounds=1, boards=1)
    organiser.enter("..", "house/greedy", "house/random")
    organiser.start("..")
    organiser.wait("..")
    yield server
    server.close()


@pytest.fixture
def visitor(populated_server):
    return Visitor(populated_server)


@pytest.fixture(scope="session")
def uploads_server(tmp_path_factory):
    """A server with a site, which runs uploads as plain processes."""
    flags = ["--sandbox", "process", "--limit", "upload_mb=1"]
    server = Server(tmp_path_factory.mktemp("uploads_server") / "data", *flags, web=True)
    yield server
    server.close()
