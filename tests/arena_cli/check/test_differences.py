import os
import time
from pathlib import Path

import pytest

from arena_cli.check.differences import differences
from arena_cli.local.prepared_bot import prepare
from tests.arena_cli.local_bots import write
from tests.support.uploads import FIRST

pytestmark = pytest.mark.usefixtures("arena")


def warnings_for(bot, top, files):
    for name, text in {"bot.py": f"{top}\n{FIRST}", **files}.items():
        write(f"mine/{name}", text)
    return differences(prepare(bot), time.time() + 60)


@pytest.mark.parametrize(
    ("bot", "top", "files", "said"),
    [
        ("mine/bot.py", "import odds", {"odds.py": ""}, "needs odds.py, but a single file"),
        ("mine/bot.py", "open('w.json')", {"w.json": ""}, "needs w.json, but a single file"),
        ("mine/bot.py", "import rich", {"requirements.txt": "rich"}, "needs its requirements"),
        ("mine/a.js", "", {"a.js": "require('./b')", "b.js": ""}, "needs b.js, but a single"),
        ("mine", "open('d/w.npy')", {"d/w.npy": "", ".gitignore": "d/"}, 'include = ["d/w.npy"]'),
        ("mine", "ROOT / 'd' / 'w.npy'", {"d/w.npy": "", ".gitignore": "*.npy"}, "d/w.npy"),
        ("mine", "open('../w.json')", {"../w.json": ""}, "names ../w.json"),
        ("mine", "import rich", {}, "imports rich, which the arena's runtime may lack"),
        ("mine", "", {"bot.js": ""}, "`arena submit` would refuse it: can't tell which"),
    ],
)
def test_what_an_upload_would_lack_is_named(bot, top, files, said):
    (warning,) = warnings_for(bot, top, files)
    assert said in warning


@pytest.mark.parametrize(
    ("bot", "top", "files"),
    [
        ("mine/bot.py", "import json, numpy", {"train.py": "import torch", "w.json": ""}),
        ("mine", "import odds; open('w.json')", {"odds.py": "", "w.json": ""}),
        ("mine", "import rich", {"requirements.txt": "Rich"}),
        ("mine", "try:\n    import rich\nexcept ImportError:\n    pass", {}),
    ],
)
def test_a_bot_that_would_play_the_same_gets_no_warning(bot, top, files):
    assert warnings_for(bot, top, files) == []


def test_a_write_to_the_bots_folder_is_noticed():
    assert warnings_for("mine", "open('moves.log', 'a')", {"moves.log": ""}) == []
    os.utime(Path("mine/moves.log"), (2000, 2000))
    (warning,) = differences(prepare("mine"), 1000)
    assert "writes to moves.log" in warning and "read-only" in warning
