import io
import json
import signal
import subprocess

import pytest

from arena.errors import InvalidError
from arena_cli.play.move_input import meant_move
from arena_core.verify.log import verify_log
from scopone import Deal, Rules, View, cards, legal_moves
from tests.arena_cli.commands.conftest import Command
from tests.support.server import ARENA


@pytest.fixture
def play(capsys, monkeypatch, tmp_path):
    """Runs `arena play` with these lines typed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))

    def run(typed, *words):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return Command(capsys).run("play", *words)

    return run


def view_of(hand, table, name="traditional"):
    hand, table, rules = cards(hand), cards(table), Rules.named(name)
    return View(0, 3, (0, 0), hand, table, rules, (), legal_moves(hand, table, rules))


CHOICE = view_of("AS 7D KB", "2C 3C 4S 5B")


@pytest.mark.parametrize(
    "typed", ["3", " 3.", "7d 3c 4s", "7D takes 4S, 3C", "7dx3c+4s", "d7 c3", "7♦ 4♠", "\ufeff3\r"]
)
def test_move_may_be_typed_in_many_ways(typed):
    assert str(meant_move(typed, CHOICE)) == "7D takes 3C 4S"


def test_card_alone_or_enter_alone_is_enough_when_there_is_no_choice():
    assert str(meant_move("1s", CHOICE)) == "AS"
    assert str(meant_move("", view_of("AS 7D", "7C", "automatic"))) == "7D takes 7C"


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("7d", "Type 2 for 2C 5B, 3 for 3C 4S"),
        ("7c", "7C is not in the hand"),
        ("7d 2c 3c", "doesn't add up to 7"),
        *((typed, "a number from 1 to 4") for typed in ("", "0", "5", "q", "\x1b[A", "²")),
    ],
)
def test_anything_else_gets_advice(typed, advice):
    with pytest.raises(InvalidError, match=advice):
        meant_move(typed, CHOICE)


@pytest.mark.parametrize("rules", ["automatic", "traditional-10"])
def test_whole_match_is_played_scored_and_logged(play, tmp_path, rules):
    flags = ["--rules", rules, "--target", 1, "--seed", 5, "--seat", 1, "--log", "m.jsonl"]
    outcome = play("nonsense\nhelp\n" + "1\n" * 60, *flags)
    logged = json.loads((tmp_path / "m.jsonl").read_text())
    assert outcome.status == 0
    assert verify_log(tmp_path / "m.jsonl").matches == 1
    assert logged["seats"] == ["house/greedy", "you", "house/greedy", "house/greedy"]
    assert not logged["forfeit"]
    assert f"wins, {max(logged['score'])}-{min(logged['score'])}." in outcome.out
    assert "primiera" in outcome.out
    assert max(len(line.removeprefix("Your move: ")) for line in outcome.out.splitlines()) < 80


@pytest.mark.parametrize("typed", ["", "QUIT\n"])
def test_leaving_shows_no_hidden_card_and_leaves_a_true_log(play, tmp_path, typed):
    outcome, deal = play(typed, "--seed", 7, "--log", "m.gz"), Deal.shuffled(7, 0, Rules())
    assert (outcome.status, outcome.err) == (0, "")
    assert "You left the table" in outcome.out
    assert all(str(card) in outcome.out for card in deal.hands[0] | deal.table)
    assert not any(str(card) in outcome.out for card in deal.view(0).unseen - cards("7D"))
    assert verify_log(tmp_path / "m.gz").plays == 1


def test_fault_of_a_bot_is_called_at_once_and_explained_afterwards(play, tmp_path):
    (tmp_path / "bad.py").write_text("def play(view):\n    raise ValueError(view.hand)\n")
    outcome = play("1\n" * 9, "bad.py", "house/random", "house/greedy", "--seed", 7)
    assert "! fault 1 by seat 1 (bad.py): crash" in outcome.out
    assert "(you & house/random) wins by forfeit" in outcome.out
    assert "ValueError" in outcome.err
    assert "ValueError" not in outcome.out


def test_mistakes_are_refused_before_the_deal(play, tmp_path):
    (tmp_path / "bot.py").write_text("import missing_module\ndef play(view): ...\n")
    for words, cause in [
        (["house/greedy", "house/random"], "one bot or three"),
        (["--log", "nowhere/m.jsonl"], "there is no folder nowhere"),
        (["bot.py", "--log", "bot.py"], "would overwrite the bot"),
        (["bot.py", "house/greedy", "house/greedy"], "missing_module"),
    ]:
        outcome = play("", *words)
        assert outcome.status == 1
        assert cause in outcome.err
        assert "Your move" not in outcome.out


def test_ctrl_c_at_the_prompt_of_an_ascii_terminal_ends_cleanly(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*ARENA, "play", "--log", tmp_path / "m.jsonl"], **pipes) as process:
        shown = b""
        while not shown.endswith(b"Your move: "):
            shown += (more := process.stdout.read1())
            assert more, shown
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")
    assert b"+--+" in shown
    assert b"\\u" not in shown
    assert verify_log(tmp_path / "m.jsonl").matches == 1
