"""Remote bots on threads, each for a team of its own."""

import threading
from contextlib import suppress

import arena
from arena.errors import ArenaError

HOUSE = ("house/greedy", "house/random")


def first_legal(view):
    return view.legal[0]


class Gate:
    """A bot that keeps its first turn until the test opens the gate."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self, view):
        self.reached.set()
        self.opened.wait(60)
        return view.legal[0]


class Remote:
    """`name` is the bot's full name, and `client` acts as its team."""

    def __init__(self, server, play=first_legal, capacity=1):
        self.team = server.add_team()
        self.name = f"{self.team.name}/bot"
        self.client = server.client(self.team.token)
        self._stop = threading.Event()
        self._thread = threading.Thread(
            target=self._play, args=(server.address, play, capacity), daemon=True
        )
        self._thread.start()
        server.wait_online(self.name)

    def leave(self):
        self._stop.set()

    def wait_until_gone(self):
        self._thread.join(30)
        assert not self._thread.is_alive()

    def _play(self, address, play, capacity):
        link = {"server": address, "token": self.team.token, "stop": self._stop}
        with suppress(ArenaError):  # the organiser may turn a bot away
            arena.connect(play, name="bot", capacity=capacity, on_status=lambda _: None, **link)
