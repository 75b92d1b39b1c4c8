"""Installing, compiling and caching, and the examples in the manual."""

import re
import subprocess
import sys

import pytest

from scopone import Deal, Rules
from tests.support.paths import ROOT

MANUAL = ROOT / "docs/competitor/search.md"

LOADS_WITHOUT_COMPILING = """
from numba.core import event
from scopone import fast
with event.install_recorder("numba:compile") as compiled:
    fast.warm_up()
print(len(compiled.buffer), "compiled")
"""


def python(source):
    return subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)


def test_house_bots_load_without_numba_and_search_names_the_extra():
    done = python(
        "import sys; sys.modules['numba'] = None\n"
        "from scopone.bots import HOUSE; print(*HOUSE); HOUSE['search'](None)"
    )
    assert done.stdout == "random greedy search master\n"
    assert done.stderr.endswith("Run: pip install 'scopone-arena[fast]'\n")


def test_only_house_master_loads_its_kernels():
    done = python(
        "import sys, scopone.bots, scopone.fast; print('scopone.fast.master' in sys.modules)"
    )
    assert done.stdout == "False\n"


@pytest.mark.docker
def test_the_python_runtime_has_it_compiled_for_any_cpu(sandboxes):
    files = {"main.py": LOADS_WITHOUT_COMPILING}
    bot = sandboxes.program("python main.py", runtime="python", files=files)
    assert sandboxes.finish(sandboxes.sandbox(), bot)[1] == "0 compiled\n"


@pytest.mark.parametrize("number", [0, 1])
def test_the_manuals_bots_play(number):
    bot = {}
    exec(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[number], bot)
    view = Deal.shuffled(1, 0, Rules.named("traditional")).view(0)
    assert bot["play"](view) in view.legal
