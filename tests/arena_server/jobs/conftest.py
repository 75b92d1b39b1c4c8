from tests.arena_server.tournaments.conftest import scripted

__all__ = ["scripted"]
