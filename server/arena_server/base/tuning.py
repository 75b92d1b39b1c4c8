"""Sets a process up to referee many tables at once."""

import asyncio
import gc
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from arena_server.base.config import SandboxKind

# The store's threads hold the interpreter for this long before the event loop gets it back.
_SWITCH_INTERVAL_S = 0.001
# A move makes short-lived tuples and no cycles, so collecting every 700 objects is wasted work.
_YOUNG_OBJECTS = 20_000
_DESCRIPTORS = 65_536


@contextmanager
def without_gc() -> Iterator[None]:
    """For imports: their objects are never freed, so the collector needn't scan them, ever."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def run_tuned(main: Coroutine[Any, Any, None], sandbox: SandboxKind) -> None:
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    gc.set_threshold(_YOUNG_OBJECTS)
    new_loop: Callable[[], asyncio.AbstractEventLoop] = asyncio.new_event_loop
    if sys.platform != "win32":
        _allow_many_connections()
        # uvloop starts processes by forking, which is unsafe beside gRPC's threads.
        if sandbox is not SandboxKind.PROCESS:
            import uvloop

            new_loop = uvloop.new_event_loop
    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(main)


def descriptors() -> int:
    """How many files and connections this process may have open."""
    if sys.platform == "win32":
        return _DESCRIPTORS
    import resource

    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return _DESCRIPTORS if soft == resource.RLIM_INFINITY else soft


def _allow_many_connections() -> None:
    """Each bot and spectator takes a descriptor, and the usual allowance is 1,024."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, _DESCRIPTORS)
    with suppress(ValueError, OSError):  # macOS has a lower ceiling than it reports
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
