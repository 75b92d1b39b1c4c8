"""One file that holds a whole arena, and the way back from it into either database."""

from arena_server.backup.archive import BackupContents
from arena_server.backup.restoring import restore
from arena_server.backup.taking import take

__all__ = ["BackupContents", "restore", "take"]
