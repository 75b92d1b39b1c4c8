import gc
import os
import signal
from functools import cache

import pytest
import typer.main

from arena_server.base.tuning import without_gc
from tests.support.postgres import database, postgres  # noqa: F401
from tests.support.server import Server


def pytest_configure():
    # A shell's `&` starts a command with SIGINT ignored, and so would be every process that the
    # tests mean to interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Typer would build every command again for each one that a test runs.
    typer.main.get_command = cache(typer.main.get_command)
    gc.set_threshold(20_000)  # as the server does


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with without_gc():
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def _no_real_settings(tmp_path_factory):
    """Keeps the tests away from the developer's own login and server."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ARENA_")]:
            patch.delenv(name)
        patch.setenv("ARENA_DATA", str(home / "data"))
        patch.setenv("ARENA_CONFIG", str(home / "config"))
        patch.setenv("ARENA_CACHE", str(home / "cache"))
        yield


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for all the tests that don't stop it. Name things with `unique`."""
    shared = Server(tmp_path_factory.mktemp("shared") / "data", web=True, cold=True)
    yield shared
    shared.close()


@pytest.fixture
def start_server(tmp_path):
    """Starts a server of the test's own, with the given flags."""
    started = []

    def start(*flags, data=None, **options):
        started.append(Server(data or tmp_path / f"data{len(started)}", *flags, **options))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip is a failure: whatever a test needs must have been installed."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skips: {report.longrepr[2]}"
    return report
