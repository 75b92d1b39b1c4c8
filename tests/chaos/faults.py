"""What can go wrong. A fault is a context manager: it lasts for the block, and is then mended."""

import signal
from collections.abc import Callable
from contextlib import contextmanager, suppress
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import psutil


class Part(IntEnum):
    """Faults that overlap are in different parts. A part needs the later ones in order to start."""

    WORKER_0 = 0
    WORKER_1 = 1
    SITE = 2
    SERVER = 3
    TEMPORAL = 4
    POSTGRES = 5


class Fault(NamedTuple):
    part: Part
    inject: Callable
    weight: int = 1


@contextmanager
def _frozen(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.suspend()
    try:
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):  # the server replaces a frozen child
                process.resume()


def _family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children()]


@contextmanager
def stop_server(deployment, how):
    deployment.server.stop(how)
    yield
    deployment.server.start()


@contextmanager
def restore(deployment):
    deployment.server.kill()
    yield
    deployment.restore()


def freeze_server(deployment):
    return _frozen(psutil.Process(deployment.server.process.pid))


@contextmanager
def kill_site(deployment):
    deployment.server.site_process().kill()
    yield


def freeze_site(deployment):
    return _frozen(deployment.server.site_process())


@contextmanager
def kill_worker(deployment, number):
    deployment.workers[number].process.kill()
    deployment.workers[number].process.wait()
    yield
    deployment.start_worker(number)


def freeze_worker(deployment, number):
    return _frozen(psutil.Process(deployment.workers[number].process.pid))


@contextmanager
def kill_temporal(deployment):
    deployment.temporal.stop()
    yield
    deployment.temporal.start()


def freeze_temporal(deployment):
    return _frozen(*_family(deployment.temporal.process))


@contextmanager
def crash_postgres(deployment):
    deployment.postgres.crash()
    yield
    deployment.postgres.start()


def freeze_postgres(deployment):
    return _frozen(*_family(deployment.postgres.process))


# A restart costs seconds of CPU, so freezes weigh more.
FAULTS = {
    "kill server": Fault(Part.SERVER, partial(stop_server, how=signal.SIGKILL)),
    "stop server": Fault(Part.SERVER, partial(stop_server, how=signal.SIGTERM)),
    "freeze server": Fault(Part.SERVER, freeze_server, 3),
    "restore": Fault(Part.SERVER, restore),
    "kill site": Fault(Part.SITE, kill_site),
    "freeze site": Fault(Part.SITE, freeze_site, 2),
    "kill worker 0": Fault(Part.WORKER_0, partial(kill_worker, number=0)),
    "kill worker 1": Fault(Part.WORKER_1, partial(kill_worker, number=1)),
    "freeze worker 0": Fault(Part.WORKER_0, partial(freeze_worker, number=0), 2),
    "freeze worker 1": Fault(Part.WORKER_1, partial(freeze_worker, number=1), 2),
    "kill Temporal": Fault(Part.TEMPORAL, kill_temporal),
    "freeze Temporal": Fault(Part.TEMPORAL, freeze_temporal, 3),
    "crash PostgreSQL": Fault(Part.POSTGRES, crash_postgres, 3),
    "freeze PostgreSQL": Fault(Part.POSTGRES, freeze_postgres, 2),
}
