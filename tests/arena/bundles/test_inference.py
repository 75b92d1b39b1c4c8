import shlex

import pytest

from arena.bundles.manifest import Manifest
from arena.bundles.packing import pack
from arena.errors import InvalidError
from tests.arena.bundles.making import PLAY, elf, mach_o, pe, zipped

LOOP = "import sys\nprint('{\"ready\": {}}')\nfor line in sys.stdin:\n    pass\n"
RUNNER = "python -m arena.stdio bot.py"
C_MAIN = "int main(void) { return 0; }"
GO_MAIN = "package main\nfunc main() {}"
JAVA_MAIN = "public class Player {\n  public static void main(String[] a) {}\n}"
CARGO = '[package]\nname = "mine"\n'


@pytest.mark.parametrize("run", ["", "bot.py", "./bot.py", "python bot.py", "python3 bot.py"])
def test_a_play_function_gets_the_runner_however_it_is_named(packed, run):
    files = {"bot.py": PLAY, "train.py": "", "bot.toml": f'run = "{run}"'}
    assert packed(files).manifest == Manifest("python", RUNNER)


@pytest.mark.parametrize(
    ("code", "run"),
    [
        ("class Bot:\n    def play(self, view): ...", RUNNER),
        ("def play_batch(views): ...", RUNNER),
        ("from brain import (\n    think,\n    play,\n)", RUNNER),
        (f'"""Never reads stdin."""\n{PLAY}# nor stdio', RUNNER),
        (f"{PLAY}if __name__ == '__main__':\n    arena.connect(play, name=input())", RUNNER),
        (LOOP, "python bot.py"),
        (PLAY + LOOP, "python bot.py"),
        (f"import wire\n{PLAY}wire.serve(play)", "python bot.py"),
    ],
)
def test_a_python_bot_with_its_own_loop_is_run_as_it_is(packed, code, run):
    files = {"bot.py": code, "wire.py": LOOP, "bot.toml": 'run = "python bot.py"'}
    assert packed(files).manifest.run == run


@pytest.mark.parametrize(
    ("files", "runtime", "run", "build"),
    [
        ({"a.py": "", "mine.py": PLAY}, "python", "stdio mine.py", ""),
        ({"bot.py": PLAY, "bot.toml": "runtime='python-ml'"}, "python-ml", RUNNER, ""),
        ({"bot.py": PLAY, "bot.toml": "runtime='torch'"}, "torch", RUNNER, ""),
        ({"bot.py": PLAY, "main.py": LOOP}, "python", "python main.py", ""),
        ({"a.js": "", "node_modules/x/index.js": ""}, "node", "node a.js", ""),
        ({"a.js": "", "b.js": "", "package.json": '{"main": "./b.js"}'}, "node", "node b.js", ""),
        ({"x.c": C_MAIN, "y.c": ""}, "cpp", "./bot", "gcc -std=gnu17 -O2 -pthread -o bot x.c y.c"),
        ({"bot.cpp": "", "go.cpp": C_MAIN}, "cpp", "./bot", "-o bot bot.cpp go.cpp"),
        (
            {"main.cc": C_MAIN, "bench.cc": C_MAIN, "u.c": ""},
            "cpp",
            "./bot",
            "bot main.cc -x c u.c",
        ),
        ({"main.c": C_MAIN, "bot/a.c": ""}, "cpp", "./bot.out", "-o bot.out"),
        (
            {"Player.java": f"package a.b;\n{JAVA_MAIN}", "J.java": ""},
            "java",
            "a.b.Player",
            "J.java",
        ),
        ({"a.go": GO_MAIN, "b.go": "", "b_test.go": ""}, "go", "./bot", "-o bot a.go b.go"),
        ({"go.mod": "module m", "cmd/m/m.go": GO_MAIN, "t.py": ""}, "go", "./bot", "bot ./cmd/m"),
        ({"main.rs": "fn main() {}", "json.rs": ""}, "rust", "./bot", "opt-level=3"),
        ({"Cargo.toml": CARGO, "src/main.rs": ""}, "rust", "release/mine", "--release --offline"),
        (
            {"Cargo.toml": f'{CARGO}[dependencies]\nx = "1"', "vendor/x/lib.rs": ""}
            | {"src/main.rs": ""},
            *("rust", "release/mine", "source.vendored.directory"),
        ),
        ({"player": elf(), "README": "Hello"}, "executable", "./player", ""),
        ({"player": mach_o()}, "executable", "./player", ""),
        ({"player.exe": pe()}, "executable", "./player.exe", ""),
        ({"go": "#!/bin/sh\n"}, "executable", "./go", ""),
        ({"a": elf(), "b": elf(), "bot.toml": "run='b'"}, "executable", "./b", ""),
    ],
)
def test_commands_are_inferred(packed, files, runtime, run, build):
    manifest = packed(files).manifest
    assert manifest.runtime == runtime
    assert manifest.run.endswith(run)
    assert build in manifest.build if build else manifest.build is None


def test_a_jar_is_a_program_and_not_an_archive(packed):
    assert packed(zipped({"Bot.class": ""}), name="a.jar").manifest.run.endswith("-jar a.jar")


@pytest.mark.parametrize("name", ["my bot (1).js", "$(x); 'y'.js", "--help.js"])
def test_a_file_name_reaches_the_shell_as_one_harmless_word(packed, name):
    run = packed(b"", name=name).manifest.run
    word = f"./{name}" if name.startswith("-") else name
    assert run == shlex.join(["node", word])


def test_explicit_commands_are_kept(packed):
    files = {"a.c": "", "bot.toml": 'runtime="c"\nrun="./a --fast"\nbuild="make a"'}
    assert packed(files).manifest == Manifest("cpp", "./a --fast", "make a")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no files to take"),
        ({"notes.txt": ""}, "no source file or program in notes.txt"),
        ({"bot.py": PLAY, "bot.js": ""}, "which of .*bot.py"),
        ({"a.c": C_MAIN, "b.c": C_MAIN}, 'which of a.c, b.c .* run = "a.c"'),
        ({"bot.py": PLAY, "bot.toml": "runtime='go'"}, "no file for the runtime go"),
        ({"bot.py": PLAY, "bot.toml": "run='Bot.py'"}, "run names Bot.py"),
        ({"a.c": C_MAIN, "bot.toml": "build='make'"}, "Set run"),
        ({"a.txt": "", "bot.toml": "run='ruby a.txt'"}, "names no runtime"),
        ({"Cargo.toml": f'{CARGO}[dependencies]\nx = "1"'}, "cargo vendor"),
        ({"Cargo.toml": "package = 3"}, "Cargo.toml is not valid"),
        ({"go.mod": "module m\nrequire x v1", "m.go": GO_MAIN}, "go mod vendor"),
    ],
)
def test_what_is_not_obvious_is_not_guessed(packed, files, message):
    with pytest.raises(InvalidError, match=message):
        packed(files)


def test_bot_that_only_mentions_stdio_still_gets_the_runner(tmp_path):
    (tmp_path / "bot.py").write_text('NOTE = "no stdin or stdio here"\ndef play(view): pass\n')
    assert pack(tmp_path / "bot.py", tmp_path / "bundle").manifest.run == RUNNER


def test_a_megabyte_of_blank_lines_does_not_hang_the_search_for_a_main_loop(packed):
    assert packed({"bot.py": PLAY + "\n" * 10**6}).manifest.run == RUNNER
