"""The site as a program sees it, and bots to look at."""

import json
import threading
from contextlib import closing, contextmanager
from html.parser import HTMLParser
from http.client import HTTPConnection
from typing import NamedTuple

import arena
from tests.support.server import unique

HTML_TEAM = "<img src=x onerror=alert(1)>"
ODD_BOTS = (f"{HTML_TEAM}/\"'><script>", "../.", "=東京 ?#%2F\\/مرحبا")
ODD_CUP = "<marquee>cup?#%41\\"


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()


class Visitor:
    """With `behind`, it speaks as a proxy does for the client at that address."""

    def __init__(self, server, behind=None, source="127.0.0.1"):
        self._port, self._source = server.web_port, (source, 0)
        self._headers = {"X-Forwarded-For": behind} if behind else {}

    @contextmanager
    def opened(self, path, method="GET"):
        with closing(HTTPConnection("127.0.0.1", self._port, 30, self._source)) as connection:
            connection.request(method, path, headers=self._headers)
            with connection.getresponse() as response:
                yield response

    def get(self, path, method="GET"):
        with self.opened(path, method) as response:
            return Answer(response.status, response.headers, response.read())

    def json(self, path):
        answer = self.get(path)
        assert answer.status == 200, answer.text
        return json.loads(answer.body)


def events(response):
    """Each server-sent event, as its name and its data."""
    assert response.status == 200
    for line in response:
        if line.startswith(b"event: "):
            yield line[7:].decode().strip(), json.loads(next(response).removeprefix(b"data: "))


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def links(self):
        return [a[key] for _, a in self.elements for key in ("href", "src") if key in a]


@contextmanager
def playing(server, bot, play=lambda view: view.legal[0], capacity=1):
    """A remote bot of a new team, on a thread."""
    team, _, name = bot.partition("/")
    stop = threading.Event()
    link = {"server": server.address, "token": server.add_team(team).token, "stop": stop}
    options = {"name": name, "capacity": capacity, "on_status": lambda _: None}
    threading.Thread(target=arena.connect, args=[play], kwargs=link | options, daemon=True).start()
    try:
        server.wait_online(bot)
        yield
    finally:
        stop.set()


class PausingBot:
    """A bot that stops once, in its third turn of a deal, until it is told to go on."""

    def __init__(self):
        self.name = f"{unique('pausing')}/bot"
        self.view = None
        self.stopped, self.go_on = threading.Event(), threading.Event()
        self._once = threading.Lock()

    def __call__(self, view):
        if len(view.plays) >= 8 and self._once.acquire(blocking=False):
            self.view = view
            self.stopped.set()
            self.go_on.wait(100)
        return view.legal[0]


@contextmanager
def held_tournament(server, boards=1):
    """Gives the name of a tournament whose one pairing is held in mid-deal, and who holds it."""
    bot = PausingBot()
    with playing(server, bot.name, bot, capacity=2):
        name = server.begin(bot.name, "house/greedy", boards=boards, move_ms=100_000)
        assert bot.stopped.wait(30)
        try:
            yield name, bot
        finally:
            bot.go_on.set()
        server.organiser.wait(name)
