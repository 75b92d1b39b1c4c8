import itertools

import pytest

from arena.bundles.packing import pack
from tests.arena.bundles.making import folder


@pytest.fixture
def bundle(tmp_path):
    return tmp_path / "bundle.tar.gz"


@pytest.fixture
def packed(tmp_path, bundle):
    """Packs a folder's files, or one file's bytes, and checks that packing again is a no-op."""
    numbers = itertools.count()

    def packed(source, limits=None, name=None):
        path = tmp_path / f"source-{next(numbers)}"
        if isinstance(source, dict):
            folder(path, source)
        elif isinstance(source, bytes):
            path.write_bytes(source)
        else:
            path = source
        first = pack(path, bundle, limits, name=name)
        try:
            again = pack(bundle, tmp_path / "again", limits)
        except Exception as error:
            pytest.fail(f"a packed bundle was refused: {error}")
        assert (again.sha256, again.manifest, again.left_out) == (first.sha256, first.manifest, ())
        return first

    return packed
