"""A real Docker engine for tests, and a socket to it that a test can cut."""

import asyncio
import os
import socket
import tempfile
import threading
import uuid
from contextlib import closing, suppress
from pathlib import Path

import pytest

from arena.bundles.manifest import RUNTIMES, Manifest, write_manifest
from arena.bundles.packing import pack
from arena_core.base.limits import Limits
from arena_core.processes.interface import Program
from arena_core.referee.seat import HostError
from arena_server.sandbox.docker import DockerSandbox
from arena_server.sandbox.docker.builds import BOT_LABEL
from arena_server.sandbox.docker.daemon import SERVER_LABEL, connect, failures_as
from arena_server.sandbox.docker.runtimes import runtime_names


@pytest.fixture(scope="session")
def docker_api():
    """The Docker SDK's low-level client. Skips unless Docker has all the arena's runtimes."""
    try:
        with failures_as(HostError):
            api = connect(os.environ)
            built = runtime_names(api)
    except HostError as error:
        pytest.skip(str(error))
    with closing(api):
        if missing := [name for name in RUNTIMES if name not in built]:
            pytest.skip(f"runtimes are missing. Run: arena runtime build {' '.join(missing)}")
        yield api


def containers_of(api, server_id):
    """The ids of a server's containers, running or not."""
    ours = {"label": f"{SERVER_LABEL}={server_id}"}
    return {container["Id"] for container in api.containers(all=True, filters=ours)}


def program(folder, run, *, runtime="executable", build=None, files=None):
    """Packs a bot. Each is a new bundle, so that no earlier run has built it."""
    source = folder / uuid.uuid4().hex
    source.mkdir()
    manifest = Manifest(runtime, run, build)
    (source / "bot.toml").write_bytes(write_manifest(manifest))
    for name, text in {"id.txt": source.name, **(files or {})}.items():
        (source / name).write_text(text)
    bundle = source.with_suffix(".tar.gz")
    return Program(pack(source, bundle).sha256, bundle, manifest)


class Output:
    """A sink that a test can wait on."""

    def __init__(self):
        self.out, self.err = bytearray(), bytearray()
        self.over = asyncio.Event()
        self._changed = asyncio.Event()

    def stdout(self, data):
        self.out += data
        self._changed.set()

    def stderr(self, data):
        self.err += data

    def ended(self):
        self.over.set()
        self._changed.set()

    async def line(self):
        while b"\n" not in self.out:
            assert not self.over.is_set(), self.err.decode()
            self._changed.clear()
            await self._changed.wait()
        line, _, self.out = self.out.partition(b"\n")
        return line.decode()


class Relay:
    """A Unix socket that leads to Docker's. Set DOCKER_HOST to `url`, then `cut` and `mend` it."""

    def __init__(self):
        host = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock")
        if not host.startswith("unix://"):
            pytest.skip("the relay needs a DOCKER_HOST that is a Unix socket")
        self._target = host.removeprefix("unix://")
        # A socket's path must be short, which pytest's folders aren't.
        self._folder = tempfile.TemporaryDirectory(prefix="relay-")
        self._path = Path(self._folder.name, "docker.sock")
        self.url = f"unix://{self._path}"
        self._lock = threading.Lock()
        self._sockets = set()
        self.mend()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        self._folder.cleanup()

    def mend(self):
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(self._path))
        listener.listen(128)
        self._sockets.add(listener)
        _in_thread(self._accept, listener)

    def cut(self):
        """Drops every connection, and takes no more until `mend`."""
        with self._lock:
            self._path.unlink(missing_ok=True)
            for each in self._sockets:
                with suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)
            self._sockets.clear()

    def _accept(self, listener):
        with listener, suppress(OSError):
            while True:
                _in_thread(self._serve, listener, listener.accept()[0])

    def _serve(self, listener, near):
        with near, socket.socket(socket.AF_UNIX) as far:
            far.connect(self._target)
            with self._lock:
                if listener not in self._sockets:
                    return
                self._sockets |= {near, far}
            upstream = _in_thread(_copy, near, far)
            _copy(far, near)
            upstream.join()
            with self._lock:
                self._sockets -= {near, far}


def _copy(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def _in_thread(work, *arguments):
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


class SandboxFactory:
    """Sandboxes and bots of one test, on one event loop, all removed by `close`."""

    def __init__(self, api, folder):
        self.server_id = uuid.uuid4().hex
        self._api, self._folder = api, folder
        self._runner = asyncio.Runner()
        self._sandboxes, self._programs = [], []
        self.wait = self._runner.run

    def sandbox(self, server_id=None, oci_runtime=None, **limits):
        box = DockerSandbox(server_id or self.server_id, Limits(**limits), oci_runtime)
        self._sandboxes.append(box)
        return box

    def program(self, run, **settings):
        self._programs.append(program(self._folder, run, **settings))
        return self._programs[-1]

    def start(self, box, bot, table=0, side=0):
        output = Output()
        return self.wait(box.start(bot, table, side, output)), output

    def finish(self, box, bot, table=0, side=0):
        """Runs a bot until it ends by itself; returns the diagnosis and what it printed."""
        process, output = self.start(box, bot, table, side)
        self.wait(output.over.wait())
        return self.wait(process.stop()), output.out.decode()

    def containers(self):
        return containers_of(self._api, self.server_id)

    def images(self, bot):
        return self._api.images(quiet=True, filters={"label": f"{BOT_LABEL}={bot.sha256}"})

    def close(self):
        for box in self._sandboxes:
            self.wait(box.close())
        self._runner.close()
        for container in self.containers():
            self._api.remove_container(container, force=True)
        for bot in self._programs:
            for image in self.images(bot):
                self._api.remove_image(image, force=True)


@pytest.fixture
def sandboxes(docker_api, tmp_path):
    with closing(SandboxFactory(docker_api, tmp_path)) as made:
        yield made
