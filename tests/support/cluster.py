"""A real Temporal server, and real `arena worker` processes."""

import os
import shutil
import signal
import socket
import subprocess

import pytest

from tests.support.paths import ROOT
from tests.support.server import ARENA, wait_until

# Where .ci/temporal puts it.
INSTALLED = ROOT / ".venv/temporal/bin"
QUIET = {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}
# As docs/organiser/workers.md has it: priority holds only within one partition of a queue.
ONE_QUEUE = [
    f"--dynamic-config-value=matching.numTaskqueue{way}Partitions=1" for way in ("Read", "Write")
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class TemporalServer:
    def __init__(self, folder):
        self.program = shutil.which("temporal") or shutil.which("temporal", path=INSTALLED)
        if self.program is None:
            pytest.skip("the `temporal` program is missing. Run: .ci/temporal")
        self.folder, self.port = folder, free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.start()

    def start(self):
        flags = ["--headless", "--ip", "127.0.0.1", "--port", self.port, "--log-level", "error"]
        flags += ONE_QUEUE
        command = [self.program, "server", "start-dev", "-f", self.folder / "temporal.db", *flags]
        with (self.folder / "temporal.log").open("ab") as log:
            self.process = subprocess.Popen(
                list(map(str, command)), stdout=log, stderr=log, env=os.environ | QUIET
            )
        wait_until(lambda: self.ask("operator", "namespace", "describe", "-n", "default"), 60)

    def ask(self, *words):
        command = [self.program, *words, "--address", self.address, "--output", "json"]
        return subprocess.run(command, capture_output=True, env=os.environ | QUIET).stdout

    def stop(self):
        self.process.kill()
        self.process.wait()


class Worker:
    def __init__(self, server, temporal, cache, *flags):
        self.log_path = cache.with_name(f"worker-{free_port()}.log")
        access = ["--server", server.address, "--token-file", server.data / "worker.token"]
        own = ["--temporal", temporal.address, "--cache", cache, "--tables", 1, *flags]
        with self.log_path.open("wb") as log:
            command = list(map(str, [*ARENA, "worker", *access, *own]))
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_until(lambda: "is ready" in self.log() or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.log()

    def log(self):
        return self.log_path.read_text()

    def close(self):
        """A second signal drops what is in hand."""
        for number in (signal.SIGCONT, signal.SIGTERM, signal.SIGINT):
            if self.process.poll() is None:
                self.process.send_signal(number)
        self.process.wait(60)
