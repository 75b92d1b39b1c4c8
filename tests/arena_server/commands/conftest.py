from tests.arena_cli.commands.conftest import cli

__all__ = ["cli"]
