import pytest

from arena.errors import InvalidError
from tests.arena.bundles.making import PLAY, contents, pe

JAVA = "class A { public static void main(String[] a) {} }"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"src/a.ts": "", "jest.config.js": ""}, "src/a.ts is TypeScript.*npx tsc"),
        ({"a.ts": "", "bot.toml": "run = 'a.ts'"}, "TypeScript"),
        ({"a.ts": "", "bot.toml": "run = 'npx tsx a.ts'"}, "TypeScript"),
        ({"Untitled.ipynb": "{}"}, "notebook.*nbconvert"),
        ({"Program.cs": "", "bin/Bot.exe": pe(), "bin/Bot.dll": pe()}, "C#.*dotnet publish"),
        ({"A.kt": "", "gradlew": "#!/bin/sh", "gradle-wrapper.jar": ""}, "Kotlin.*jar"),
        ({"pom.xml": "", "A.java": f"import com.google.gson.Gson;\n{JAVA}"}, "gson.*mvn"),
    ],
)
def test_what_the_arena_does_not_run_is_named(packed, files, message):
    with pytest.raises(InvalidError, match=message):
        packed(files)


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": PLAY, "train.ipynb": "{}"},
        {"bot.ts": "", "dist/bot.js": ""},
        {"pom.xml": "", "A.java": f"import java.util.*;\n/*\nimport a.b.C;\n*/\n{JAVA}"},
        {"a.c": "", "bot.toml": 'runtime="c"\nrun="./a"\nbuild="cmake .\\nmake \\\\\\n a.c\\n"'},
        {"a b.js": "", "bot.toml": r"run = 'node a\ b.js'"},
    ],
)
def test_a_bot_that_only_looks_like_one_of_those_is_taken(packed, files):
    assert packed(files).manifest.run


@pytest.mark.parametrize(
    "line",
    [
        r'run = "node src\bot.js"',
        r'run = "node src\new.js"',
        r'run = "node src\main.js"',
        r'run = "node src\utils.js"',
        r'run = "node src\\bot.js"',
        r"run = 'node src\bot.js'",
        r"run = '.\player'",
        r'include = ["src\bot.js"]',
        'run = "./a"\n' + r"build = 'cp src\bot.js a'",
    ],
)
def test_a_backslash_in_a_path_is_named(packed, line):
    with pytest.raises(InvalidError, match="backslash") as raised:
        packed({"src/bot.js": "", "src/new.js": "", "bot.toml": line})
    assert " / " in str(raised.value)


def test_java_stays_in_the_encoding_that_its_build_names(packed, bundle):
    source = f"// più\n{JAVA}".encode("cp1252")
    packed({"A.java": source, "bot.toml": 'run="java A"\nbuild="javac -encoding Cp1252 A.java"'})
    assert contents(bundle)["A.java"] == source
