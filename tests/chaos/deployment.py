"""PostgreSQL, Temporal, a server, its workers and the teams' bots, all on loopback."""

import shutil
import signal
import uuid
from contextlib import ExitStack, closing, suppress

from docker.errors import APIError

import arena
from arena_server.sandbox.docker.builds import BOT_LABEL
from tests.chaos.bots import HOSTED, HOSTED_SOURCE, REMOTE, ConnectedBot
from tests.support.cluster import TemporalServer, Worker
from tests.support.docker import containers_of
from tests.support.forked import ForkedCommand
from tests.support.postgres import Cluster
from tests.support.server import Server, wait_until

WORKERS = 2


class Deployment(ExitStack):
    """Leaving its `with` block ends every process, and removes its containers and images."""

    def __init__(self, folder, docker_api):
        super().__init__()
        self.folder = folder
        self.workers, self.remote_bots, self.backups = {}, {}, []
        self._docker = docker_api
        self._sandbox_ids, self._bundles = set(), set()

    def start(self):
        self.callback(self._clear_docker)
        self.postgres = self.enter_context(closing(Cluster()))
        self.temporal = TemporalServer(self.folder)
        self.callback(self.temporal.stop)
        self.database = self.postgres.database()
        flags = ["--sandbox", "docker", "--temporal", self.temporal.address]
        self.server = Server(
            self.folder / "data", *flags, "--database", self.database, web=True, cold=True
        )
        self.callback(self._stop_arena)
        for number in range(WORKERS):
            self.start_worker(number)
        for bot in REMOTE:
            self.connect(bot, self.server.add_team(bot.partition("/")[0]).token)
        wait_until(lambda: not self.server.organiser.hosting().refusal)
        for bot in HOSTED:
            self.server.add_team(bot.partition("/")[0])
        for version in [self.upload(self.server.organiser, bot) for bot in HOSTED]:
            list(self.server.organiser.watch_version(str(version)))

    def organiser(self, timeout_s=60):
        """A new client, since one that has met an outage waits out its backoff."""
        return arena.Client(self.server.address, self.server.organiser_token, timeout_s=timeout_s)

    def start_worker(self, number):
        cache = self.folder / "cache"
        self.workers[number] = Worker(self.server, self.temporal, cache, "--sandbox", "docker")

    def connect(self, bot, token):
        if bot in self.remote_bots:
            self.remote_bots[bot].close()
        self.remote_bots[bot] = ConnectedBot(bot, self.server.address, token)
        with self.organiser() as organiser:
            wait_until(lambda: any(b.bot == bot and b.online for b in organiser.bots()))

    def upload(self, client, bot):
        """A bundle that no other run has, so that its image is this run's to remove."""
        source = self.folder / "bot.py"
        source.write_text(HOSTED_SOURCE.format(comment=uuid.uuid4().hex))
        return client.submit(
            source, name=bot, wait=False, on_packed=lambda packed: self._bundles.add(packed.sha256)
        )

    def back_up(self):
        path = self.folder / f"backup-{len(self.backups)}.zip"
        self._run("backup", path)
        self.backups.append((path, {bot: each.token for bot, each in self.remote_bots.items()}))

    def restore(self):
        """With the server dead: replaces its folder and its database, and starts it."""
        path, tokens = self.backups[-1]
        self._note_sandboxes()
        shutil.rmtree(self.server.data)
        lost, self.database = self.database, self.postgres.database()
        self.server.flags[self.server.flags.index(lost)] = self.database
        self._run("restore", path)
        self.server.start()
        for bot, token in tokens.items():
            if token != self.remote_bots[bot].token:
                self.connect(bot, token)

    def logs(self):
        return [self.server.log_path, *self.folder.glob("worker-*.log")]

    def _run(self, *words):
        log = self.folder / "commands.log"
        words = [*words, "--data", self.server.data, "--database", self.database]
        assert ForkedCommand(list(map(str, words)), log).wait(120) == 0, log.read_text()

    def _stop_arena(self):
        for bot in self.remote_bots.values():
            bot.close()
        for process in [each.process for each in (*self.workers.values(), self.server)]:
            process.send_signal(signal.SIGKILL)
            process.wait(30)
        self.server.organiser.close()

    def _note_sandboxes(self):
        self._sandbox_ids |= {p.read_text().split()[-1] for p in self.folder.rglob("sandbox.id")}

    def _clear_docker(self):
        self._note_sandboxes()
        for identity in self._sandbox_ids:
            for container in containers_of(self._docker, identity):
                with suppress(APIError):  # its removal was under way
                    self._docker.remove_container(container, force=True)
        for bundle in self._bundles:
            for image in self._docker.images(
                quiet=True, filters={"label": f"{BOT_LABEL}={bundle}"}
            ):
                self._docker.remove_image(image, force=True)
