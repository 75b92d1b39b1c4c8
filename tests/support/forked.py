"""Runs `arena` in a process of its own, forked from one that has already imported the server.

Importing takes most of a server's start, and the tests start well over a hundred servers.
"""

import multiprocessing
import os
import subprocess
import sys
import types
from contextlib import suppress

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["arena_cli.app", "arena_server.server", "alembic.op", __name__])


class ForkedCommand:
    """The part of `subprocess.Popen` that the tests use. Output is appended to `log_path`."""

    def __init__(self, words, log_path):
        log_path.touch()
        arguments = (words, log_path, dict(os.environ))
        self._process = _CONTEXT.Process(target=_run, args=arguments)
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("arena", timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)


def _run(words, log_path, environment):
    from arena_cli import main

    os.environ.clear()
    os.environ.update(environment)
    with log_path.open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    # Otherwise each process that the server spawns would import pytest's main module.
    sys.modules["__main__"] = types.ModuleType("__main__")
    sys.exit(main(words))
