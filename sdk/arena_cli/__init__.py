"""The `arena` command. Each command imports what is heavy by itself, so that help is quick."""

import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from arena.errors import ArenaError


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit status."""
    # gRPC's own log would repeat on stderr, less clearly, what the error messages say.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        return 130


def _run(arguments: Sequence[str]) -> int:
    from arena_cli.app import app
    from arena_cli.commands.server_options import global_options_first
    from arena_cli.terminal.output import print_error

    try:
        app(global_options_first(arguments), prog_name="arena")
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else 1
    except ArenaError as error:
        print_error(str(error))
        return 1
    except OSError as error:
        print_error(_explained(error))
        return 1
    return 0


def _explained(error: OSError) -> str:
    from arena.mistyped_paths import did_you_mean_path

    if not error.filename:
        return str(error.strerror or error)
    missing = isinstance(error, FileNotFoundError)
    hint = did_you_mean_path(Path(os.fsdecode(error.filename))) if missing else ""
    return f"{error.filename}: {error.strerror or error}.{hint}"
