import shutil
import subprocess

import pytest

from arena.bundles.cargo_projects import COPYING_RUNNER
from arena.bundles.patterns import last_match, parse_patterns
from arena.bundles.platforms import command_for, steps_for


@pytest.mark.parametrize(
    ("platform", "output", "class_path"),
    [
        ("linux", "bot", "c:a b.jar"),
        ("darwin", "bot", "c:a b.jar"),
        ("win32", "bot.exe", "c;a b.jar"),
    ],
)
def test_each_system_gets_its_own_arguments(tmp_path, platform, output, class_path):
    (tmp_path / "My Bot.java").touch()
    line = "go build -o bot . || javac -cp 'c:a b.jar' *.java '*.java'"
    assert steps_for(platform, line, tmp_path) == [
        ("", ["go", "build", "-o", output, "."]),
        ("||", ["javac", "-cp", class_path, "My Bot.java", "*.java"]),
    ]


@pytest.mark.parametrize(
    ("line", "for_cmd"),
    [
        ("./target/release/mine", r"target\release\mine"),
        ("node 'my bot.js' 'a&b'", 'node "my bot.js" "a&b"'),
        ("rustc -O -o bot main.rs && echo", "rustc -O -o bot.exe main.rs && echo"),
        (
            f'cargo run --config "{COPYING_RUNNER}" -- bot',
            """cargo run --config "target.'cfg(all())'.runner='cmd /c copy'" -- bot.exe""",
        ),
    ],
)
def test_windows_without_sh_gets_a_line_for_cmd(tmp_path, line, for_cmd):
    assert command_for("win32", line, tmp_path, has_sh=False).removeprefix(".\\") == for_cmd


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
@pytest.mark.parametrize("line", ["a > b", "a $B", "cd x && cc -o a *.c", "A=1 b", "a 'b", "a\nb"])
def test_a_line_that_needs_a_shell_is_left_alone(tmp_path, platform, line):
    assert command_for(platform, line, tmp_path, has_sh=True) == line


def test_macos_compiles_c_apart_from_cpp(tmp_path):
    [step] = steps_for("darwin", "g++ -std=gnu++20 -O2 -o bot a.cc -x c b.c -lm", tmp_path)
    assert step.arguments[2] == (
        "gcc -O2 -c b.c -o b.c.o && g++ -std=gnu++20 -O2 -o bot a.cc b.c.o -lm"
    )


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_patterns_match_what_git_matches(tmp_path):
    classes = "alnum alpha blank digit graph lower print punct space upper xdigit nonsense"
    globs = [f"[[:{name}:]]" for name in classes.split()]
    globs += ["[![:digit:]a]", "[^a-f]", "[]a]", r"[\]]", "[a-]", "[z-a]", "[", r"\[", "*a*", "?"]
    names = [f"{n}_{char}x" for n in range(len(globs)) for char in "afzG7 ]-[!^~"]
    lines = [f"{n}_{glob}x" for n, glob in enumerate(globs)]
    (tmp_path / ".gitignore").write_text("\n".join(lines))
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    ignored = subprocess.check_output(["git", "check-ignore", *names], cwd=tmp_path, text=True)
    patterns = parse_patterns(lines)
    assert [name for name in names if last_match(patterns, [name], False)] == ignored.splitlines()
