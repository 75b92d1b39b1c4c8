from tests.arena_core.verify.conftest import books, played

__all__ = ["books", "played"]
