"""The key that signs logs, through a backup and a restore."""

from arena_server.backup import restore, take
from arena_server.base.signing_key import KEY_FILE, signing_key_in
from tests.support.paths import ROOT


def test_an_old_backup_gets_a_key_which_later_backups_keep(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    restore(ROOT / "tests/data/releases/0.1.1/arena.backup", first, None)
    key = signing_key_in(first)

    take(tmp_path / "arena.zip", first, None)
    restore(tmp_path / "arena.zip", second, None)

    assert (second / KEY_FILE).stat().st_mode & 0o077 == 0
    assert signing_key_in(second) == key
