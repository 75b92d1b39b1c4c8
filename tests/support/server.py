"""A real `arena serve`, in a process of its own."""

import itertools
import json
import signal
import sys
import time
from contextlib import suppress

import psutil

import arena
from tests.support.forked import ForkedCommand
from tests.support.sqlite import put_empty_database

ARENA = [sys.executable, "-m", "arena_server"]
_numbers = itertools.count(1)


def unique(prefix):
    """A name that no other test on a shared server has."""
    return f"{prefix}{next(_numbers)}"


def wait_until(condition, timeout_s=30, what=None):
    """Polls until `condition` returns something true, and returns that."""
    began = time.monotonic()
    while not (result := condition()):
        waited_s = time.monotonic() - began
        assert waited_s < timeout_s, f"gave up waiting for {what or condition}"
        time.sleep(min(0.01 + waited_s / 10, 0.05))  # asking costs CPU that the answer needs
    return result


class Server:
    """`organiser` is a Client; `env` points a command at this server as the organiser.

    `web` is the site's URL, with no slash at its end. The site is a second process, so there is
    one only with `web=True`.

    With `cold=True` it migrates its own database, and spawns its helper processes as its children,
    as a user's server does. That takes seconds, so otherwise it gets a copy, and forks them.
    """

    def __init__(self, data, *flags, web=False, before=None, cold=False):
        self.data = data
        self._before, self._cold = before, cold
        self.flags = ["--sandbox", "none", *map(str, flags)]  # a later --sandbox wins
        if not web:
            self.flags.append("--no-web")
        self.log_path = data.with_name(data.name + ".log")
        self.port = self.web_port = 0
        self.process = None
        self._clients = []
        if not (cold or data.exists() or "--database" in self.flags):
            put_empty_database(data)
        self.start()
        self.organiser_token = (data / "organiser.token").read_text().strip()
        self.organiser = self.client(self.organiser_token)
        self.env = {"ARENA_SERVER": self.address, "ARENA_TOKEN": self.organiser_token}

    def start(self):
        """Starts the process; on the same ports, if it has run before."""
        found_at = self.data / "server.json"
        found_at.unlink(missing_ok=True)
        ports = ["--port", str(self.port), "--web-port", str(self.web_port)]
        command = ["serve", "--data", str(self.data), *ports, *self.flags]
        self.process = ForkedCommand(command, self.log_path, self._before, not self._cold)
        wait_until(lambda: found_at.exists() or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.log()
        self.found_at = json.loads(found_at.read_text())
        self.address = self.found_at["address"]
        self.port = int(self.address.rpartition(":")[2])
        self.web = self.found_at["web"]
        self.web_port = int(self.web.rpartition(":")[2]) if self.web else 0

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        return self.process.wait(30)

    def kill(self):
        self.stop(signal.SIGKILL)

    def close(self):
        for client in self._clients:
            client.close()
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGCONT)
            self.stop()
        assert "Traceback" not in self.log(), self.log()

    def log(self):
        return self.log_path.read_text()

    def site_process(self):
        """Waits for a child that holds the site's port, and returns it."""
        assert self._cold

        def find():
            for child in psutil.Process(self.process.pid).children():
                with suppress(psutil.NoSuchProcess):
                    if any(each.laddr.port == self.web_port for each in child.net_connections()):
                        return child
            return None

        return wait_until(find, 90, "the site's process")

    def client(self, token=""):
        """By default, a spectator."""
        self._clients.append(arena.Client(self.address, token, ca=self.found_at["ca"]))
        return self._clients[-1]

    def add_team(self, name=None):
        """Returns the Team, with its token."""
        return self.organiser.add_team(name or unique("team"))

    def wait_online(self, *bots):
        wait_until(lambda: {b.bot for b in self.organiser.bots() if b.online} >= set(bots))

    def begin(self, *bots, **settings):
        """Starts a tournament of these bots, one round of one board by default; gives its name."""
        name = unique("cup")
        defaults = {"boards": 1, "rounds": None if "format" in settings else 1}
        self.organiser.create_tournament(name, **defaults | settings)
        self.organiser.enter(name, *bots)
        self.organiser.start(name)
        return name

    def matches(self, tournament):
        """Waits for the end, and returns the log's match lines."""
        self.organiser.wait(tournament)
        return [line for line in self.organiser.log(tournament) if line["type"] == "match"]
