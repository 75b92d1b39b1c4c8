"""Runs `arena` in a process of its own, forked from one that has already imported the server.

Importing takes most of a server's start, and the tests start well over a hundred servers.
"""

import multiprocessing
import os
import pkgutil
import resource
import signal
import subprocess
import sys
import types
from contextlib import suppress

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["arena_cli.app", "arena_server.server", "alembic.op", __name__])


class ForkedCommand:
    """The part of `subprocess.Popen` that the tests use. Output is appended to `log_path`."""

    def __init__(self, words, log_path, before=None):
        log_path.touch()
        arguments = (words, log_path, dict(os.environ), before)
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


def cap_memory():
    """For `before`: the command gets 1 GB of address space."""
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


def hide_module(name):
    """For `before`: the command finds no such module."""
    sys.modules[name] = None


def kill_at(function):
    """For `before`: the command gets SIGKILL when it calls `function`, as in "os:fsync"."""
    owner, name = function.split(":")
    setattr(pkgutil.resolve_name(owner), name, lambda *_, **__: signal.raise_signal(signal.SIGKILL))


def _run(words, log_path, environment, before):
    from arena_cli import main

    os.environ.clear()
    os.environ.update(environment)
    with log_path.open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    # Otherwise each process that the server spawns would import pytest's main module.
    sys.modules["__main__"] = types.ModuleType("__main__")
    if before:
        before()
    sys.exit(main(words))
