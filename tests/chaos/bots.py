"""The entrants. They sleep through their turns, so that faults meet matches in play."""

import random
import threading
import time

import arena
from scopone import Move

CARELESS = "careless/bot"
"""The one bot that may have faults."""
REMOTE = ("north/bot", "south/bot", "east/bot", CARELESS)
HOSTED = ("rossi/bot", "verdi/bot")
HOUSE = ("house/greedy", "house/random")

HOSTED_SOURCE = """\
# {comment}
import random, time

def play(view):
    time.sleep(0.08)
    return random.choice(view.legal)
"""


class ConnectedBot:
    """`arena.connect` on a thread. It reconnects by itself, so any error that ends it is kept."""

    def __init__(self, bot, address, token):
        self.bot, self.token, self.error = bot, token, None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(address,), daemon=True)
        self._thread.start()

    def close(self):
        self._stop.set()
        self._thread.join()

    def _run(self, address):
        access = {"server": address, "token": self.token, "stop": self._stop}
        try:
            arena.connect(self._play, name="bot", capacity=4, on_status=lambda _: None, **access)
        except arena.ArenaError as error:
            self.error = error

    def _play(self, view):
        time.sleep(0.05)
        move = random.choice(view.legal)
        if self.bot == CARELESS and random.random() < 0.05:
            return Move(move.card, view.hand)
        return move
