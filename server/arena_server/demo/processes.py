"""`arena` commands as child processes, none of which outlives the demo."""

import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from arena.errors import ArenaError
from arena_cli.local.launcher import own_environment

T = TypeVar("T")

_START_S = 60
_STOP_S = 5
_POLL_S = 0.05
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class ChildProcesses:
    """The processes of one demo. All that they print goes to one file."""

    def __init__(self, output: Path) -> None:
        self._output = output
        self._running: list[subprocess.Popen[bytes]] = []
        output.write_bytes(b"")

    def start(self, *arguments: str, **environment: str) -> None:
        # The user's own arena must not show through, nor their files shadow modules (-P).
        with self._output.open("ab") as output:
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", "arena_server", *arguments],
                env=own_environment() | environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._running.append(child)

    def wait_for(self, what: str, probe: Callable[[], T | None]) -> T:
        """What `probe` finds, as soon as it finds anything. A child that ends is an error."""
        deadline = time.monotonic() + _START_S
        while not (found := probe()):
            if any(child.poll() is not None for child in self._running):
                raise ArenaError(self._cause(what))
            if time.monotonic() > deadline:
                raise ArenaError(f"{what} didn't start in {_START_S} s. See {self._output}")
            time.sleep(_POLL_S)
        return found

    def wait_for_ctrl_c(self) -> None:
        """Returns at Ctrl-C. It is an error if the first child, the server, ends before that."""
        with suppress(KeyboardInterrupt):
            self._running[0].wait()
            raise ArenaError(f"the server has stopped. See {self._output}")

    def stop(self) -> None:
        for child in self._running:
            child.terminate()
        try:
            for child in self._running:
                child.wait(_STOP_S)
        except subprocess.TimeoutExpired:
            pass
        finally:
            for child in self._running:
                child.kill()
                child.wait()

    def _cause(self, what: str) -> str:
        printed = self._output.read_text(encoding="utf-8", errors="replace").splitlines()
        errors = [line.removeprefix("error: ") for line in printed if line.startswith("error: ")]
        return errors[-1] if errors else f"{what} failed to start. See {self._output}"


@contextmanager
def children(output: Path) -> Iterator[ChildProcesses]:
    """Stops the children however the block ends; a request to end counts as Ctrl-C."""
    signals = _STOP_SIGNALS if threading.current_thread() is threading.main_thread() else []
    before = {number: signal.signal(number, signal.default_int_handler) for number in signals}
    group = ChildProcesses(output)
    try:
        yield group
    finally:
        group.stop()
        for number, handler in before.items():
            signal.signal(number, handler)
