import io
import json
import os
import signal
import subprocess
import zipfile
from collections import defaultdict
from pathlib import Path

import pytest

from arena.bundles.packing import pack
from arena.errors import InvalidError
from arena.log_lines import read_known_lines
from arena_cli.local.prepared_bot import prepare
from scopone import seed_bytes
from tests.arena_cli.local_bots import is_running, write
from tests.support.server import ARENA, wait_until

ONE_JOB = ("--jobs", 1)
FIRST = "def play(view):\n    return view.legal[0]\n"
RECORDING_BOT = """\
    import os
    def play(view):
        if len(view.plays) < 4:
            with open(f"{os.getpid()}.trace", "a") as trace:
                print(view.hand, file=trace)
        return view.legal[0]
    """


def matches(log):
    return [line for _, line in read_known_lines(Path(log))]


def traces():
    return {int(path.stem): path.read_text().splitlines() for path in Path().glob("*.trace")}


def test_the_report_agrees_with_a_log_that_verifies(arena):
    flags = ["--boards", 6, "--rules", "traditional", "--target", 7, "--log", "log.jsonl.gz"]
    report = arena.json("match", "house/greedy", "house/random", *flags, *ONE_JOB)
    assert arena.json("verify", "log.jsonl.gz")["matches"] == report["matches"] == 12
    played = matches("log.jsonl.gz")
    assert played[0]["rules"] == report["rules"]
    assert (report["rules"]["take_all"], report["rules"]["target"]) == (False, 7)

    greedy = report["bots"][0]
    ours, theirs = (sum(m["score"][m["half"] ^ bot] for m in played) for bot in (0, 1))
    assert greedy["wins"] == sum(match["winner"] == match["half"] for match in played)
    assert report["win_rate"]["value"] == greedy["wins"] / 12
    assert report["margin"]["value"] == (ours - theirs) / 6
    assert greedy["points_a_deal"]["total"] == pytest.approx(ours / report["deals"])


def test_the_printed_seed_gives_the_same_matches_on_any_number_of_cores(arena):
    def played(jobs, *flags):
        bots = ["house/random", "house/greedy"]
        said = arena("match", *bots, "--boards", 5, "--jobs", jobs, "--log", "log", *flags)
        return said, [(m["id"], m["seed"], m["score"]) for m in matches("log")]

    said, alone = played(1)
    _, together = played(3, "--seed", said.split("Seed: ")[1].split()[0])
    assert together == alone
    assert [seed for _, seed, _ in alone[::2]] == [seed for _, seed, _ in alone[1::2]]
    assert len({seed for _, seed, _ in alone}) == 5


def test_a_seed_deals_as_it_does_in_play_and_in_the_engine(arena, monkeypatch):
    def seeds(*words):
        arena(*words, "--log", "log")
        return {bytes.fromhex(match["seed"]) for match in matches("log")}

    monkeypatch.setattr("sys.stdin", io.StringIO())
    for typed, meant in {"7": 7, "seven": "seven", "12" * 32: b"\x12" * 32}.items():
        assert seeds("play", "--seed", typed) == {seed_bytes(meant)}
    one_board = ["match", "random", "random", "--boards", 1, *ONE_JOB]
    assert seeds(*one_board, "--seed", 7) == {seed_bytes(7)}


def test_processes_last_but_none_sees_both_halves_of_a_board(arena):
    bot = write("bot.py", RECORDING_BOT)
    report = arena.json("match", bot, bot, "--boards", 4, *ONE_JOB, "--log", "log")
    assert [each["bot"] for each in report["bots"]] == ["bot.py (A)", "bot.py (B)"]
    assert (report["margin"]["value"], report["elo"]["value"]) == (0, 0)

    readers = defaultdict(set)
    for pid, hands in traces().items():
        for hand in hands:
            readers[hand].add(pid)
    assert len(traces()) == 8
    assert len(readers) == 4 * report["deals"] / 2
    assert all(len(pids) == 2 for pids in readers.values())
    assert not any(map(is_running, traces()))


def test_two_files_of_one_name_keep_their_own_neighbours_and_output(arena, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", "secret")
    monkeypatch.setenv("MOOD", "calm")
    source = """\
        import os, helper
        print(helper.WORD, open("data.txt").read(), os.getenv("MOOD"), os.getenv("ARENA_TOKEN"))
        print("\\x1b[2J")
        class Bot:
            def play(self, view): return view.legal[0]
            def match_ended(self, result): print("farewell from seat", result.seat)
        """
    for folder in ("old", "new"):
        write(f"{folder}/bot.py", source)
        write(f"{folder}/helper.py", f"WORD = {folder!r}")
        write(f"{folder}/data.txt", folder.upper())
    outcome = arena.run(
        "match", "new/bot.py", "old/bot.py", "--boards", 1, "--show-output", *ONE_JOB
    )
    assert "A 0-0| new NEW calm None" in outcome.err
    assert "B 0-1| old OLD calm None" in outcome.err
    assert "\x1b" not in outcome.err
    assert "A 0-1| farewell from seat 3" in outcome.err
    assert "A printed 12 lines" in outcome.out


def test_the_first_traceback_is_shown_and_the_rest_are_counted(arena):
    bot = write("bot.py", "def play(view):\n    return view.legal[99]\n")
    outcome = arena.run(
        "match", "house/greedy", bot, "--boards", 2, "--log", "log", "--json", *ONE_JOB
    )
    crasher = json.loads(outcome.out)["bots"][1]
    assert outcome.err.count("return view.legal[99]") == 1
    assert "B crashed in match 0-0, seat 1: IndexError" in outcome.err
    assert (crasher["wins"], crasher["forfeits"], crasher["faults"]["crash"]) == (0, 4, 20)
    arena("verify", "log")


def test_a_bot_that_hangs_loses_on_time(arena):
    bot = write("bot.py", "import time\ndef play(view):\n    time.sleep(0.05)\n")
    flags = ["--boards", 1, "--move-ms", 10, "--bank-ms", 0, *ONE_JOB]
    outcome = arena.run("match", bot, "house/random", *flags)
    assert "A ran out of time in match 0-0, seat 0: no reply within 10 ms" in outcome.err
    assert "arena check bot.py" in outcome.out


def test_a_bot_that_cannot_start_is_an_error_and_leaves_the_earlier_log_alone(arena):
    bot, log = write("bot.py", "def play(view) pass"), write("log", "earlier")
    outcome = arena.run("match", bot, "house/random", "--json", "--log", log, *ONE_JOB)
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.startswith("error: bot.py didn't start")
    assert "SyntaxError" in outcome.err
    assert Path(log).read_text() == "earlier"


@pytest.mark.parametrize(
    ("bots", "cap", "verdict"),
    [
        (("greedy", "random"), 500, "better"),
        (("greedy", "greedy"), 500, "not better"),
        (("greedy", "random"), 2, "undecided"),
    ],
)
def test_a_sequential_test_ends_at_its_answer_or_its_cap(arena, bots, cap, verdict):
    flags = ["--sprt", "--margin", 10, "--boards", cap, *ONE_JOB, "--seed", 1, "--log", "log"]
    report = arena.json("match", *(f"house/{bot}" for bot in bots), *flags)
    assert report["sprt"]["verdict"] == verdict
    assert (report["boards"] == cap) == (verdict == "undecided")
    assert [match["board"] for match in matches("log")[::2]] == list(range(report["boards"]))


def test_bots_hear_every_result_of_a_sequential_test_that_ends_early(arena):
    source = """
        import time
        from scopone.bots import greedy
        class Bot:
            play = staticmethod(greedy.play)
            def match_ended(self, result):
                time.sleep(0.05)
                with open({heard!r}, "a") as heard:
                    print(result.match_id, file=heard)
    """
    bot = write("bot.py", source.format(heard=str(Path("heard").absolute())))
    flags = ["--sprt", "--margin", 10, *ONE_JOB, "--seed", 1, "--log", "log"]
    assert arena.json("match", bot, "house/random", *flags)["sprt"]["verdict"] == "better"
    heard = Path("heard").read_text().split()
    assert {heard.count(match["id"]) for match in matches("log")} == {2}


def test_ctrl_c_reports_what_was_played_and_leaves_no_process(arena):
    words = [
        "match",
        write("bot.py", RECORDING_BOT),
        "house/random",
        "--boards",
        "99999",
        "--log",
        "log",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*ARENA, *words, "--json"], start_new_session=True, **pipes) as process:
        try:
            wait_until(lambda: Path("log").exists() and Path("log").stat().st_size)
        finally:
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        out, err = process.communicate()
    report = json.loads(out)
    assert (process.returncode, err, report["interrupted"]) == (130, "", True)
    assert arena.json("verify", "log")["matches"] == report["matches"]
    assert traces()
    assert not any(map(is_running, traces()))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["house/gredy", "bot.py"], "house/greedy"),
        (["gredy", "bot.py"], 'Did you mean "house/greedy"?'),
        (["bot.py", "bott.py"], 'Did you mean "bot.py"?'),
        (["bot.py", "bot.py", "--margin", "2"], "Add --sprt"),
        (["bot.py", "bot.py", "--sprt", "--margin", "nan"], "above 0"),
        (["bot.py", "bot.py", "--hand-size", "8"], "9 or 10"),
        (["bot.py", "house/random", "--log", "bot.py"], "would overwrite the bot"),
        ([".", "house/random", "--log", "bot.py"], "would overwrite the bot"),
        (["bot.py", "bot.py", "--log", "."], "is a folder"),
        (["bot.py", "bot.py", "--log", "no/log"], "there is no folder no"),
    ],
)
def test_bad_input_is_refused_with_its_fix(arena, words, message):
    write("bot.py", FIRST)
    assert message in arena.error("match", *words)


@pytest.mark.parametrize(
    "words", [["check"], ["play"], ["match", "house/random"], ["connect", "--name", "mine"]]
)
def test_every_command_suggests_the_bot_that_was_meant(arena, words):
    write("bots/mine.py", FIRST)
    assert 'Did you mean "bots/mine.py"?' in arena.error(*words, "bots/mien.py")


@pytest.mark.usefixtures("arena")
def test_a_bot_is_built_once_for_each_version_and_not_in_its_own_folder():
    write("mine/bot.toml", 'runtime = "python"\nrun = "python made.py"\nbuild = "cp a.py made.py"')
    builds, folders = [], []
    for version in ("# one", "# one", "# two"):
        write("mine/a.py", version)
        folders.append(prepare("mine", builds.append).folder)
        assert (folders[-1] / "made.py").read_text() == version
    assert len(builds) == 2
    assert not Path("mine/made.py").exists()

    write("mine/bot.toml", 'runtime = "python"\nrun = "python made.py"\nbuild = "echo oh; exit 3"')
    with pytest.raises(InvalidError, match=r"status 3\.\noh"):
        prepare("mine")


@pytest.mark.usefixtures("arena")
def test_a_python_folder_runs_in_place_and_an_archive_is_unpacked():
    write("mine/bot.py", FIRST)
    with zipfile.ZipFile("mine.zip", "w") as archive:
        archive.write("mine/bot.py")
    assert prepare("mine/").folder == Path("mine").resolve()
    assert not Path("cache").exists()
    assert (prepare("mine.zip").folder / "bot.py").read_text() == FIRST


def test_the_log_records_the_clock_and_the_hash_that_an_upload_would_have(arena):
    write("mine.py", "def play(view):\n    return view.legal[0]\n")
    flags = ("--boards", 1, "--target", 1, "--jobs", 1, "--move-ms", 900, "--margin-ms", 7)
    arena("match", "mine.py", "house/random", *flags, "--log", "log")
    first, second = map(json.loads, Path("log").read_text().splitlines())
    sha256 = pack(Path("mine.py"), Path("bundle")).sha256
    assert (first["sha256"], second["sha256"]) == ([sha256, None] * 2, [None, sha256] * 2)
    assert (first["timing"]["move_ms"], first["timing"]["margin_ms"]) == (900, 7)
    assert "fits the clock" in arena("verify", "log")


def test_a_bot_has_only_its_start_up_allowance(arena):
    write("slow.py", "import time\ntime.sleep(20)\n")
    words = ("match", "slow.py", "house/random", "--jobs", 1, "--startup-ms", 50)
    assert "in 0.05 s" in arena.run(*words).err


def test_the_log_says_when_each_late_reply_came_even_the_one_that_ends_the_match(arena):
    write("late.py", "import time\ndef play(view):\n    time.sleep(0.15)\n    return view.legal[0]")
    flags = ("--boards", 1, "--jobs", 1, "--move-ms", 100, "--bank-ms", 0, "--log", "log")
    arena("match", "late.py", "house/random", *flags)
    (deal,) = json.loads(Path("log").read_text().splitlines()[0])["deals"]
    late = [play for play in deal["plays"] if play["fault"]]
    assert [play["late_reply_ms"] >= 150 for play in late] == [True] * 5
    assert "fault: timeout (reply after " in arena("replay", "log", "--match", 1)
    arena("verify", "log")
