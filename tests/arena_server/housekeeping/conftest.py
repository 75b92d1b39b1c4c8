from tests.arena_server.tournaments.conftest import connect, scripted

__all__ = ["connect", "scripted"]
