import subprocess
import sys

from arena.values import Format
from arena_core.formats.registry import FORMATS


def test_every_format_that_the_settings_can_name_is_registered():
    assert FORMATS.keys() == set(Format)


def test_importing_the_formats_loads_no_numerical_library():
    code = "import sys, arena_core.formats.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "rustworkx"} & set(loaded)
