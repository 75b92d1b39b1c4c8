"""Projects as people lay them out, each packed, built once and run."""

import shutil
import subprocess
import zipfile

import pytest

from arena.bundles.dependencies import NotVendoredError
from arena.bundles.packing import pack
from arena.bundles.unpacking import unpack
from arena.bundles.vendoring import pack_vendored
from arena.errors import InvalidError
from tests.arena.bundles.making import contents, folder

pytestmark = pytest.mark.toolchain

PRINTS_LEVEL = """#include <stdio.h>
#ifndef LEVEL
#define LEVEL 0
#endif
int main(void) { printf("%d", LEVEL); }
"""
OTHER_PROGRAM = "int main(void) { return 9; }"


def crate(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n{more}'


def rust_printing(value):
    return f'fn main() {{ print!("{{}}", {value}); }}'


def needs(*tools):
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        pytest.skip(f"needs {', '.join(missing)}")


@pytest.fixture
def output(bundle, tmp_path):
    """Builds the bundle and runs it."""

    def output():
        manifest = unpack(bundle, tmp_path / "built")
        line = f"({manifest.build}) >&2 && {manifest.run}"
        return subprocess.check_output(line, shell=True, cwd=tmp_path / "built").decode()

    return output


def test_cmake_builds_only_the_target_that_has_the_entry(packed, output):
    needs("cmake", "gcc")
    packed(
        {
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(p C)\n"
            "add_executable(broken tools/broken.c)\nadd_subdirectory(app)",
            "tools/broken.c": "int main(void) { no }",
            "app/CMakeLists.txt": "add_executable(asso main.c)\n"
            "target_compile_definitions(asso PRIVATE LEVEL=4)\n"
            'set_target_properties(asso PROPERTIES OUTPUT_NAME "re bello")',
            "app/main.c": f"#ifdef NDEBUG\n#error\n#endif\n{PRINTS_LEVEL}",
            "cmake-build-debug/CMakeFiles/3.27/main.c": OTHER_PROGRAM,
        }
    )
    assert output() == "4"


@pytest.mark.parametrize(
    ("project", "level"),
    [
        ({"Makefile": "all: t a\nt: t.c\na: main.c\n\tcc -DLEVEL=2 -o a main.c", "a": "old"}, "2"),
        ({"makefile": "all:\r\n\tmkdir out; cc -DLEVEL=3 m*.c -o out/x\r\n"}, "3"),
        ({"Makefile": "t: t.c\n\tcc -O2 -o t t.c"}, "0"),
        ({"Makefile": "a: main.c\n\tno-such-compiler -O2 main.c"}, "0"),
        ({"Makefile": "report.pdf: report.tex\n\tpdflatex report"}, "0"),
        ({"CMakeLists.txt": "message(FATAL_ERROR unused)"}, "0"),
    ],
    ids=["two programs", "no rule", "another program", "broken", "a report", "broken CMake"],
)
def test_a_build_tool_is_used_if_it_makes_the_bot(packed, output, project, level):
    needs("make", "gcc")
    packed({"main.c": PRINTS_LEVEL, "t.c": OTHER_PROGRAM, **project})
    assert output() == level


@pytest.mark.parametrize("include", ['#include "x/all.h"', '#if 0\n#include "x/n.c"\n#endif'])
def test_a_source_that_another_includes_is_compiled_once(packed, output, include):
    needs("gcc")
    main = f"{include}\nint n(void);\n#define LEVEL n()\n{PRINTS_LEVEL}"
    packed({"main.c": main, "x/all.h": '#include "n.c"', "x/n.c": "int n(void) { return 7; }"})
    assert output() == "7"


def test_a_gradle_project_saved_on_windows_finds_its_resources(packed, output):
    needs("javac")
    source = """package it.test;
public class App { public static void main(String[] a) throws Exception {
  System.out.print((int) "ù".charAt(0) + Cards.read("/deck") + Cards.read("beside"));
} }"""
    cards = """package it.test; class Cards { static String read(String name) throws Exception {
  return new String(Cards.class.getResourceAsStream(name).readAllBytes()); } }"""
    packed(
        {
            "app/build.gradle": "",
            "gradle/wrapper/gradle-wrapper.jar": "not a jar",
            "app/src/main/java/it/test/App.java": source.encode("cp1252"),
            "app/src/main/java/it/test/Cards.java": cards,
            "app/src/main/java/it/test/beside": "b",
            "app/src/main/resources/deck": "a",
            "app/src/test/java/AppTest.java": "import org.junit.Test;",
        }
    )
    assert output() == "249ab"


@pytest.mark.parametrize(
    "files",
    [
        {
            "Cargo.toml": crate("mine"),
            "src/lib.rs": "",
            "src/bin/my_bot.rs": rust_printing(5),
            "src/bin/train.rs": rust_printing(0),
        },
        {
            "Cargo.toml": '[workspace]\nmembers = ["c/*"]\n'
            '[workspace.dependencies]\nrules = { path = "c/rules" }',
            "c/rules/Cargo.toml": crate("rules"),
            "c/rules/src/lib.rs": "pub const N: u8 = 5;",
            "c/cli/Cargo.toml": crate("cli", "[dependencies]\nrules.workspace = true\n")
            + '[[bin]]\nname = "other"\npath = "src/bin/a.rs"',
            "c/cli/src/bin/a.rs": rust_printing("rules::N"),
        },
    ],
    ids=["src/bin", "workspace"],
)
def test_cargo_is_asked_for_the_binary(packed, output, files):
    needs("cargo")
    packed(files)
    assert output() == "5"


def test_crates_are_vendored_into_a_copy(tmp_path, bundle, output, monkeypatch):
    needs("cargo", "git")
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    library = tmp_path / "dice"
    folder(library, {"Cargo.toml": crate("dice"), "src/lib.rs": "pub const N: u8 = 6;"})
    (library / "roll.sh").write_bytes(b"echo\r\n")
    commit = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a"
    subprocess.run(commit, shell=True, cwd=library, check=True)
    uses = f'[dependencies]\ndice = {{ git = "{library.as_uri()}" }}'
    source = tmp_path / "mine"
    folder(source, {"Cargo.toml": crate("mine", uses), "src/main.rs": rust_printing("dice::N")})
    with pytest.raises(NotVendoredError, match="arena submit"):
        pack(source, bundle)
    packed = pack_vendored(source, bundle)
    assert pack(bundle, tmp_path / "again").sha256 == packed.sha256
    assert sorted(path.name for path in source.iterdir()) == ["Cargo.toml", "src"]
    shutil.rmtree(library)
    shutil.rmtree(tmp_path / "cargo")
    with pytest.raises(InvalidError, match=r"`cargo vendor.*` failed"):
        pack_vendored(source, tmp_path / "again")
    assert output() == "6"


def test_go_modules_are_vendored_for_a_written_build_too(tmp_path, bundle, monkeypatch):
    needs("go")
    versions = tmp_path / "proxy/dice.test/d/@v"
    folder(versions, {"v1.0.0.mod": "module dice.test/d", "v1.0.0.info": '{"Version":"v1.0.0"}'})
    with zipfile.ZipFile(versions / "v1.0.0.zip", "w") as module:
        module.writestr("dice.test/d@v1.0.0/d.go", "package d\nconst N = 6")
    monkeypatch.setenv("GOPROXY", (tmp_path / "proxy").as_uri())
    monkeypatch.setenv("GOMODCACHE", str(tmp_path / "modules"))
    monkeypatch.setenv("GOFLAGS", "-modcacherw")
    monkeypatch.setenv("GOSUMDB", "off")
    files = {
        "bot.toml": 'runtime = "go"\nbuild = "go build -o b ."\nrun = "./b"',
        "go.mod": "module m\ngo 1.19\nrequire dice.test/d v1.0.0",
        "m.go": 'package main\nimport "dice.test/d"\nfunc main() { print(d.N) }',
    }
    folder(tmp_path / "mine", files)
    pack_vendored(tmp_path / "mine", bundle)
    assert {"vendor/dice.test/d/d.go", "vendor/modules.txt", "go.sum"} <= set(contents(bundle))
