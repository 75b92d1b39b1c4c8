import sys

import pytest

from arena import InvalidError, load_bot
from arena.players import Batch
from scopone import Rules, play_match
from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples" / "bots"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(name, text):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    return write


def test_a_windows_file_loads_by_its_name_or_its_folder(write):
    file = write("bot.py", "\ufeffdef play(view):\r\n    return 'città'\r\n")
    assert load_bot(str(file))(None) == load_bot(file.parent)(None) == "città"


def test_a_class_comes_before_a_function_and_may_be_a_dataclass(write):
    source = """from __future__ import annotations
import dataclasses
def play(view): ...
@dataclasses.dataclass
class Bot:
    depth: int = 3
    def play(self, view): ...
"""
    assert load_bot(write("mine.py", source))().depth == 3


def test_an_unrelated_bot_class_does_not_hide_the_function(write):
    assert load_bot(write("bot.py", "from arena import Bot\ndef play(view): return 1"))(None) == 1


def test_a_batch_function_is_marked_as_one(write):
    bot = load_bot(write("bot.py", "def play_batch(views): return views"))
    assert isinstance(bot, Batch)
    assert bot.play_batch([1]) == [1]


def test_the_main_block_is_not_run(write):
    source = "def play(view): return 1\nif __name__ == '__main__': raise OSError"
    assert load_bot(write("bot.py", source))(None) == 1


@pytest.mark.parametrize(
    ("module", "sibling"), [("tactics", "tactics.py"), ("book", "book/__init__.py")]
)
def test_two_bots_each_import_their_own_sibling_of_one_name(write, module, sibling):
    bots = []
    for team in ("rossi", "verdi"):
        write(f"{team}/{sibling}", f"TEAM = {team!r}")
        source = f"import {module}\ndef play(view): return {module}.TEAM"
        bots.append(load_bot(write(f"{team}/bot.py", source)))
    assert [bot(None) for bot in bots] == ["rossi", "verdi"]


@pytest.mark.parametrize(
    ("source", "causes"),
    [
        ("x = 1", ["has no bot", "play(view)"]),
        ("class Bot: ...", ["has no bot"]),
        ("play = 3", ["not 3"]),
        ("\ndef play(view)\n", ["not valid Python", "line 2", "SyntaxError"]),
        ("\0", ["not valid Python"]),
        ("\n\nimport no_such_thing", ["line 3", "No module named 'no_such_thing'"]),
        ("raise SystemExit(4)", ["failed while loading", "SystemExit: 4"]),
    ],
)
def test_a_file_with_no_working_bot_is_refused_with_the_cause(write, source, causes):
    file = write("bot.py", source)
    with pytest.raises(InvalidError) as refusal:
        load_bot(file)
    message = str(refusal.value)
    assert all(cause in message for cause in [str(file), *causes])
    assert "loading.py" not in message


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidError, match=r"nowhere\.py doesn't exist"):
        load_bot(tmp_path / "nowhere.py")
    with pytest.raises(InvalidError, match=r"bot\.py doesn't exist"):
        load_bot(tmp_path)


@pytest.mark.parametrize("rules", ["automatic", "traditional-10"])
def test_the_card_counting_example_beats_the_simple_one(monkeypatch, rules):
    monkeypatch.setattr(sys, "path", list(sys.path))
    counter, simple = load_bot(EXAMPLES / "counter"), load_bot(EXAMPLES / "simple")
    wins = 0
    for seed in range(30):
        side = seed % 2
        players = [counter().play if seat % 2 == side else simple for seat in range(4)]
        wins += play_match(players, seed // 2, Rules.named(rules)).winner == side
    assert wins >= 22
