"""A whole arena on one machine: a server, and bots that dial in as any team's would."""

import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from arena.client import Client
from arena.endpoint import Endpoint, local_endpoint
from arena.errors import RefusedError
from arena.settings import make_settings
from arena.values import Format, Settings, Tournament
from arena_core.base.shipped import shipped
from arena_core.formats.registry import FORMATS
from arena_server.base.data_folder import lock
from arena_server.demo.processes import ChildProcesses, children

_ROUNDS = 4
_BOARDS = 3
_MATCHES = 240
_LADDER_TIME = timedelta(seconds=20)
_OUTPUT = "demo.log"


@dataclass(frozen=True)
class DemoBot:
    team: str
    name: str
    source: Path
    about: str

    @property
    def bot(self) -> str:
        return f"{self.team}/{self.name}"


_EXAMPLES, _OWN = shipped("examples/bots"), Path(__file__).parent / "bots"
DEMO_BOTS = (
    DemoBot("napoli", "counter", _EXAMPLES / "counter", "works out what the next seat may hold"),
    DemoBot("genova", "careless", _OWN / "careless.py", "plays well when it pays attention"),
    DemoBot("torino", "cautious", _OWN / "cautious.py", "only avoids leaving a scopa"),
    DemoBot("roma", "sleepy", _OWN / "sleepy.py", "starts each deal well, and dozes off"),
    DemoBot("milano", "simple", _EXAMPLES / "simple", "takes as many cards as it can"),
    DemoBot("bari", "generous", _OWN / "generous.py", "leaves the table easy to sweep"),
)


@dataclass(frozen=True)
class DemoArena:
    """A running server, with the organiser's client."""

    client: Client
    processes: ChildProcesses
    site: str | None

    def connect_bots(self) -> None:
        """Gives each bot a team and a process, and waits until all are online."""
        teams = self.client.import_teams(entry.team for entry in DEMO_BOTS)
        for entry, team in zip(DEMO_BOTS, teams, strict=True):
            # An earlier demo's tokens are gone with its processes.
            token = team.token or self.client.rotate_token(team.name).token or ""
            self.processes.start(
                *("connect", str(entry.source), "--name", entry.name),
                *("--server", self.client.endpoint.address, "--no-tls"),
                ARENA_TOKEN=token,
            )
        wanted = {entry.bot for entry in DEMO_BOTS}
        self.processes.wait_for(
            "a bot", lambda: wanted <= {bot.bot for bot in self.client.bots() if bot.online}
        )

    def start_tournament(self, format: Format) -> Tournament:
        """Starts "demo", or "demo-2" and so on in a folder that has seen one before."""
        earlier = {tournament.name: tournament for tournament in self.client.tournaments()}
        for name in _names():
            if name not in earlier:
                break
            if not earlier[name].state.over:
                self.client.cancel(name, "The demo was interrupted.")
        self.client.create_tournament(name, _settings(format))
        self.client.enter(name, *(entry.bot for entry in DEMO_BOTS))
        return self.client.start(name)


@contextmanager
def demo_arena(data: Path, web_port: int | None = None) -> Iterator[DemoArena]:
    """A server on a free loopback port, which ends with the block, as do its bots."""
    if (data / "organiser.token").exists() and not (data / _OUTPUT).exists():
        raise RefusedError(f"{data} holds a real arena. Give the demo another folder with --data.")
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    in_use = f"a demo is running in {data}. Use another folder: --data DIR"
    with lock(data / "demo.lock", in_use), children(data / _OUTPUT) as processes:
        endpoint = _start_server(data, processes, web_port)
        site = json.loads((data / "server.json").read_bytes())["web"]
        with Client(endpoint.address, endpoint.token, tls=False) as client:
            yield DemoArena(client, processes, site)


def _start_server(data: Path, processes: ChildProcesses, web_port: int | None) -> Endpoint:
    def written_at() -> int | None:
        try:
            return (data / "server.json").stat().st_mtime_ns
        except FileNotFoundError:
            return None

    # A file that is already there tells of some other server, living or dead.
    stale = written_at()
    web = "--no-web" if web_port is None else f"--web-port={web_port}"
    processes.start("serve", f"--data={data}", "--port=0", "--sandbox=none", web)
    return processes.wait_for(
        "the server", lambda: local_endpoint(data) if written_at() != stale else None
    )


def _settings(format: Format) -> Settings:
    """Short enough to watch. Each format takes those of the choices that are its own."""
    rules = FORMATS[format]
    choices = {
        "ends_at": datetime.now(UTC) + _LADDER_TIME,
        "matches": _MATCHES,
        "places": 3,
        "third_place": True,
    }
    own = {name: value for name, value in choices.items() if name in rules.own_settings}
    rounds = None if "rounds" in rules.refused_settings else _ROUNDS
    return make_settings(format=format, rounds=rounds, boards=_BOARDS, **own)


def _names() -> Iterator[str]:
    return itertools.chain(["demo"], (f"demo-{number}" for number in itertools.count(2)))
