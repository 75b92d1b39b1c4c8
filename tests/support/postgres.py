"""A real PostgreSQL on loopback, and a link to it that loses the answers to commits."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support.server import wait_until

PASSWORD = "settebello-7D"
_numbers = itertools.count(1)


def _programs():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not found:
        pytest.skip("PostgreSQL's programs are missing. Run: .ci/postgres")
    return Path(found).resolve().parent


class Cluster:
    """`database()` makes an empty database, and returns its URL."""

    def __init__(self):
        self._psycopg = pytest.importorskip("psycopg")
        self._programs = _programs()
        # PostgreSQL refuses to run as root, and pytest's folders are closed to other users.
        self._folder = Path(tempfile.mkdtemp(prefix="arena-postgres-"))
        self._as_user = []
        if os.geteuid() == 0:
            # Not Popen's `user`, which forks beside gRPC's threads.
            self._as_user = ["setpriv", "--reuid=nobody"]
            shutil.chown(self._folder, "nobody")
        (self._folder / "password").write_text(PASSWORD)
        (self._folder / "password").chmod(0o644)
        options = "-D data -U arena -A scram-sha-256 --pwfile password -E UTF8 --locale C --no-sync"
        initdb = [*self._as_user, self._programs / "initdb", *options.split()]
        subprocess.run(initdb, check=True, capture_output=True, cwd=self._folder)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.start()

    def start(self):
        # A zone far from UTC shows up any time that is stored or read without one.
        settings = ["fsync=off", "unix_socket_directories=", "timezone=Asia/Kathmandu"]
        command = [
            self._programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
        ]
        command += [f"--{setting}" for setting in settings]
        with (self._folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [*self._as_user, *command], stdout=log, stderr=log, cwd=self._folder
            )
        wait_until(self._answers, what="PostgreSQL")

    def crash(self):
        """Ends it with no checkpoint, so that it must recover from its log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(30)

    def close(self):
        self.crash()
        shutil.rmtree(self._folder)

    def url(self, name):
        return f"postgresql://arena:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def database(self, options=""):
        name = f"arena{next(_numbers)}"
        self.sql(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def sql(self, url, statement):
        with self._psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _answers(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()
        with suppress(self._psycopg.OperationalError):
            return self.sql(self.url("postgres"), "SELECT 1")


@pytest.fixture(scope="session")
def postgres():
    """One cluster for the whole run. A test that crashes it starts it again."""
    with closing(Cluster()) as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def database(request):
    """What to give `--database`, for each kind: None, and the URL of an empty database."""
    if request.param == "sqlite":
        yield None
        return
    cluster = request.getfixturevalue("postgres")
    yield (url := cluster.database())
    # Dropped at once, its files need never reach the disk.
    cluster.sql(cluster.url("postgres"), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


class LossyLink:
    """Leads to a cluster. While `losing`, every other change is committed but never answered.

    Only the caller's end is cut then, so PostgreSQL keeps that session and its locks.
    """

    def __init__(self, cluster):
        self.losing, self.lost = False, 0
        self._changes = itertools.count()
        self._target = cluster.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = [self._listener]
        threading.Thread(target=self._accept, daemon=True).start()

    def url(self, direct):
        return direct.replace(f":{self._target}/", f":{self._listener.getsockname()[1]}/")

    def close(self):
        for each in self._sockets:
            with closing(each), suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self._target))
                self._sockets += [near, far]
                doomed = threading.Event()
                for way in (self._ask, self._answer):
                    threading.Thread(target=way, args=(near, far, doomed), daemon=True).start()

    def _ask(self, near, far, doomed):
        changed = False
        with suppress(OSError):
            while data := near.recv(65536):
                changed |= b"INSERT " in data or b"UPDATE " in data
                if b"COMMIT" in data:
                    if changed and self.losing and next(self._changes) % 2:
                        doomed.set()
                    changed = False
                far.sendall(data)

    def _answer(self, near, far, doomed):
        with suppress(OSError):
            while (data := far.recv(65536)) and not doomed.is_set():
                near.sendall(data)
            self.lost += doomed.is_set()
            near.shutdown(socket.SHUT_RDWR)
