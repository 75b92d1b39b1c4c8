"""The match log: writing it, reading it and checking it. See docs/reference/logs.md."""
