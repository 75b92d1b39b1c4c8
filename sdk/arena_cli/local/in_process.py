"""Loads a Python bot into this process, where it is quickest and can be debugged."""

import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager

from arena.loading import load_bot
from arena.players import Playable
from arena_cli.local.prepared_bot import PreparedBot


@contextmanager
def loaded_here(bot: PreparedBot, arguments: list[str]) -> Iterator[Playable]:
    """In the block, the folder, path and arguments are those of `python -m arena.stdio`."""
    own_arguments, own_path = sys.argv, sys.path[:]
    sys.argv = list(arguments)
    packages = dict(bot.variables).get("PYTHONPATH", "").split(os.pathsep)
    sys.path[:0] = [str(bot.folder), *filter(None, packages)]
    try:
        with chdir(bot.folder):
            yield load_bot(arguments[0])
    finally:
        sys.argv, sys.path[:] = own_arguments, own_path
