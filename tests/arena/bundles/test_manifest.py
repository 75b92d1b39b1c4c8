import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.bundles.manifest import Manifest, parse_manifest, write_manifest
from arena.errors import InvalidError, LimitError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_from_windows_reads_like_a_clean_one(encoding):
    text = 'Runtime = "JavaScript"\r\nRUN = "node però.js"\r\ninclude = \'data\\a\'\r\n'
    expected = Manifest("node", "node però.js", None, ("data/a",))
    assert parse_manifest(text.encode(encoding)) == expected


@pytest.mark.parametrize(
    ("typed", "name"), [("C++", "cpp"), ("c", "cpp"), ("golang", "go"), ("Torch-2", "torch-2")]
)
def test_runtimes_go_by_their_usual_names_or_the_organisers(typed, name):
    assert parse_manifest(f'runtime = "{typed}"'.encode()).runtime == name


def test_no_break_spaces_from_a_web_page_are_spaces():
    assert parse_manifest('run\xa0=\xa0"node\xa0a.js"'.encode()).run == "node a.js"


def test_a_list_reaches_the_shell_word_for_word():
    manifest = parse_manifest(b'run = ["./my bot", "$HOME; x", 3]')
    assert shlex.split(manifest.run) == ["./my bot", "$HOME; x", "3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('runtme = "go"', "'runtme'. Did you mean \"runtime\""),
        ('command = "x"', 'Did you mean "run"'),
        ('colour = "x"', "runtime, run, build, include"),
        ('[bot]\nrun = "x"', "heading"),
        ("run = python bot.py", "not valid TOML.*line 1"),
        ('run = "a"\nRun = "b"', "run twice"),
        ("run = true", "run must be a command line"),
        ("runtime = 3", "runtime must be a name"),
        ('runtime = "../x"', "not a runtime's name"),
        ("include = [1]", "include must be a list"),
        pytest.param("run = " + "[" * 5000, "not valid TOML", id="nested"),
        pytest.param("a." * 3000 + "a = 1", "nested more than", id="dotted"),
        pytest.param(f"run = [0x{'f' * 5000}]", "too large", id="huge number"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InvalidError, match=message):
        parse_manifest(text.encode())


def test_a_huge_manifest_is_refused():
    with pytest.raises(LimitError, match="64 KB"):
        parse_manifest(b"#" * 70_000)


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.text("a \"'\\\n\r\t\x01\x7f\x85\xa0é🂡"))
def test_any_command_survives_being_written(text):
    manifest = Manifest("go", f"a{text}z", f"b{text}z", ("model",))
    assert parse_manifest(write_manifest(manifest)) == manifest
