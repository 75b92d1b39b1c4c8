"""python -m tests.chaos [--faults N] [--seed N]"""

import argparse
import os
import secrets
import shutil
import signal
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from arena_server.sandbox.docker.daemon import connect
from tests.chaos.season import Season


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos")
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("ARENA_")]:
        del os.environ[name]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it clears up
    folder = Path(tempfile.mkdtemp(prefix="arena-chaos-"))
    os.environ["ARENA_CONFIG"] = str(folder / "config")
    print(f"Seed {options.seed}. Logs are in {folder}, which stays if there is a problem.")
    with closing(connect(os.environ)) as docker_api:
        season = Season(options.seed, folder, docker_api)
        season.play(options.faults, partial(print, flush=True))
    print(season.summary())
    if not season.problems:
        shutil.rmtree(folder)
    return bool(season.problems)


if __name__ == "__main__":
    sys.exit(main())
