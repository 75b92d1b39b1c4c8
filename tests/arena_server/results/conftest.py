from tests.arena_core.verify.conftest import played, scripted

__all__ = ["played", "scripted"]
