from tests.arena_server.tournaments.conftest import books

__all__ = ["books"]
