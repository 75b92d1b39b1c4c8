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
    assert "moves.log changed" in warning and "read-only" in warning


@pytest.mark.parametrize("settings", ["", 'run = "bot.py"\nbuild = "echo > made.txt"'])
def test_a_write_is_noticed_though_the_code_does_not_name_the_file(settings):
    warnings_for("mine", "", {"bot.toml": settings, "from-the-future.txt": ""})
    bot, now = prepare("mine"), time.time()
    for name in ("logs/7.log", "__pycache__/bot.nbi", ".bot.py.swp", "edited.py"):
        write(str(bot.folder / name), "")
    for path in bot.folder.rglob("*"):
        is_built = path.name in ("made.txt", "bot.toml")
        os.utime(path, (0, now + 3600 if "future" in path.name else now - 20 * is_built))
    (warning,) = differences(bot, now - 10)
    assert warning.startswith("logs/7.log changed")


@pytest.mark.parametrize(
    ("files", "lacking"),
    [
        ({".gitignore": "node_modules"}, True),
        ({"../node_modules/near/index.js": "", "bot.js": "import x from 'near/x.js'"}, True),
        ({}, False),
        ({".gitignore": "node_modules", "bot.toml": 'include = ["node_modules/"]'}, False),
        ({".gitignore": "node_modules", "bot.js": "", "a.test.js": "require('@a/b')"}, False),
    ],
)
def test_a_node_package_that_the_upload_lacks_is_named(files, lacking):
    own = {"bot.js": "require('fs'); require('@a/b')", "node_modules/@a/b/index.js": ""}
    for name, text in (own | files).items():
        write(f"mine/{name}", text)
    warnings = differences(prepare("mine"), time.time() + 60)
    assert ["which the upload lacks" in each for each in warnings] == [True] * lacking
