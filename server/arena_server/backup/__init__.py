"""Saves a whole arena to one file, and restores it into SQLite or PostgreSQL."""

from arena_server.backup.archive import BackupContents
from arena_server.backup.restoring import restore
from arena_server.backup.taking import take

__all__ = ["BackupContents", "restore", "take"]
