from tests.arena_cli.conftest import arena
from tests.arena_server.uploads.conftest import process_server
from tests.projects.everywhere import everywhere
from tests.support.wheels import wheels

__all__ = ["arena", "everywhere", "process_server", "wheels"]
