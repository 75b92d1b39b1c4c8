"""`arena serve` for the soak test: on SIGUSR1 it counts its live objects, into a JSON file.

python -m benchmarks.counting_server FILE serve [FLAG ...]

The count needs a full garbage collection, which stalls every match. So the real server has no way
to ask for one.
"""

import gc
import json
import runpy
import signal
import sys
from collections import Counter
from functools import cache, partial
from pathlib import Path

from arena.files import replacing
from scopone import capture

_LRU_CACHE = type(cache(id))


def write_count(path: Path, *_: object) -> None:
    _clear_bounded_caches()
    gc.collect()
    blocks = sys.getallocatedblocks()
    types = Counter(type(each).__qualname__ for each in gc.get_objects())
    with replacing(path) as file:
        file.write(json.dumps({"objects": blocks, "types": types}).encode())


def _clear_bounded_caches() -> None:
    """They take hours to fill, which looks like a leak. An unbounded one may be one, and stays."""
    for module in list(sys.modules.values()):
        for value in list(vars(module).values()):
            if type(value) is _LRU_CACHE and value.cache_info().maxsize is not None:
                value.cache_clear()
    for moves in (*capture._KNOWN[0], *capture._KNOWN[1]):
        moves.clear()
    sys._clear_type_cache()


if __name__ == "__main__":
    signal.signal(signal.SIGUSR1, partial(write_count, Path(sys.argv.pop(1))))
    runpy.run_module("arena_server", run_name="__main__")
