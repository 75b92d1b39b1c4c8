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
from contextlib import chdir, suppress
from functools import partial
from multiprocessing import forkserver
from multiprocessing.context import ForkServerProcess, SpawnProcess

from tests.support.paths import ROOT

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.preloaded", __name__])


class ForkedCommand:
    """The part of `subprocess.Popen` that the tests use. Output is appended to `log_path`.

    With `fork_helpers`, the processes that it would spawn are forked likewise. They are then not
    its children, and don't inherit its resource limits.
    """

    def __init__(self, words, log_path, before=None, fork_helpers=False):
        log_path.touch()
        _start_fork_server()
        arguments = (words, log_path, dict(os.environ), before, fork_helpers)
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


def fork_referees(monkeypatch):
    """Has `arena match`, run in this process, fork the referees that it would spawn."""
    _start_fork_server()
    monkeypatch.setattr(SpawnProcess, "_Popen", staticmethod(partial(_fork_helper, None)))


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


def _start_fork_server():
    with chdir(ROOT):  # where it looks for what it preloads
        forkserver.ensure_running()


def _run(words, log_path, environment, before, fork_helpers):
    from arena_cli import main

    _inherit(log_path, environment)
    if fork_helpers:
        # This process came from the fork server, but would start one of its own.
        forkserver.ForkServer.ensure_running = lambda _: None
        SpawnProcess._Popen = staticmethod(partial(_fork_helper, log_path))
    # Otherwise each process that the server spawns would import pytest's main module.
    sys.modules["__main__"] = types.ModuleType("__main__")
    if before:
        before()
    sys.exit(main(words))


def _inherit(log_path, environment):
    os.environ.clear()
    os.environ.update(environment)
    if log_path:
        with log_path.open("ab") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)


def _fork_helper(log_path, process):
    process._target = partial(_run_helper, log_path, dict(os.environ), process._target)
    return ForkServerProcess._Popen(process)


def _run_helper(log_path, environment, target, *args):
    _inherit(log_path, environment)
    target(*args)
