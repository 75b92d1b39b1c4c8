from tests.examples.conftest import connect, launch

__all__ = ["connect", "launch"]
