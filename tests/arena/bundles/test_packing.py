import hashlib
import os
import random
import shutil
import subprocess
import sys
import tarfile
import tracemalloc

import pytest

from arena.bundles.packing import pack
from arena.bundles.unpacking import manifest_of, unpack
from arena.errors import InvalidError
from tests.arena.bundles.making import PLAY, contents, elf, folder, gzipped, tarred, zipped

FILES = {"bot.py": PLAY, "data/però.bin": b"\r\n\0", f"data/{'long' * 40}": "x"}


def test_every_way_to_hand_in_the_same_files_gives_the_same_hash(packed, bundle):
    enclosed = {f"my bot/{name}": content for name, content in FILES.items()}
    sources = [
        FILES,
        enclosed,
        zipped(FILES),
        zipped({name.replace("/", "\\"): content for name, content in enclosed.items()}),
        zipped({**enclosed, "my bot/": "", "__MACOSX/my bot/._bot.py": "", "._my bot": ""}),
        zipped({name.replace("ò", "o\u0300"): content for name, content in FILES.items()}),
        tarred(FILES, style=tarfile.GNU_FORMAT),
        gzipped({f"./{name}": content for name, content in reversed(enclosed.items())}),
    ]
    hashes = {packed(source).sha256 for source in sources}
    assert hashes == {hashlib.sha256(bundle.read_bytes()).hexdigest()}


def test_a_bundle_holds_sorted_plain_files_with_no_trace_of_their_owner(packed, bundle):
    result = packed({**FILES, "tool": elf(), "go.sh": "true"})
    with tarfile.open(bundle) as archive:
        members = archive.getmembers()
    assert [one.name for one in members] == sorted([*FILES, "bot.toml", "tool", "go.sh"])
    assert len({(one.type, one.uid, one.uname, one.mtime) for one in members}) == 1
    assert {one.name for one in members if one.mode != 0o644} == {"tool", "go.sh"}
    assert (result.files, result.size) == (len(members), bundle.stat().st_size)


def test_unpacking_gives_the_files_back(packed, bundle, tmp_path):
    manifest = packed(FILES).manifest
    assert unpack(bundle, tmp_path / "out") == manifest_of(bundle) == manifest
    assert (tmp_path / "out/data/però.bin").read_bytes() == b"\r\n\0"
    with pytest.raises(InvalidError, match="empty folder"):
        unpack(bundle, tmp_path / "out")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_script_saved_and_zipped_on_windows_runs(packed, bundle, tmp_path):
    packed(zipped({"my bot": "\ufeff#!/bin/sh\r\necho ciao\r\n"}))
    run = unpack(bundle, tmp_path / "out").run
    assert subprocess.check_output(run, shell=True, cwd=tmp_path / "out") == b"ciao\n"


def test_data_and_archives_behind_a_script_line_keep_their_bytes(packed, bundle):
    files = {"bot": b"#!/bin/sh\r\n\0\r\n", "table.csv": b"\xef\xbb\xbfa\r\n"}
    packed(files)
    assert files.items() <= contents(bundle).items()


def test_clutter_is_left_out_and_listed_by_folder(packed, bundle):
    clutter = [".git/a/b", "env/pyvenv.cfg", "env/x.py", "__pycache__/a.pyc", "target/CACHEDIR.TAG"]
    result = packed({"bot.py": PLAY, **dict.fromkeys(clutter, "")})
    assert set(contents(bundle)) == {"bot.py", "bot.toml"}
    assert set(result.left_out) == {
        ".git/ (version control)",
        "env/ (a virtual environment)",
        "__pycache__/ (a cache)",
        "target/ (build output)",
    }


def test_many_files_left_out_make_few_lines(packed):
    logs = {f"{number}\x1b.log": "" for number in range(100)}
    lines = packed(zipped({"bot.py": PLAY, ".gitignore": "*.log", **logs})).left_out
    assert len(lines) == 10
    assert "92 more (named in .gitignore)" in lines
    assert all(line.isprintable() for line in lines)


@pytest.mark.parametrize("include", ["m/best.onnx", "./m/best.onnx", "*.onnx", "m\\best.onnx"])
def test_include_brings_back_an_ignored_file(packed, bundle, include):
    files = {"m/best.onnx": "", "m/old.pt": "", "env/pyvenv.cfg": "", "env/a.onnx": ""}
    result = packed(
        {"bot.py": PLAY, ".gitignore": "m/", "bot.toml": f"include=['{include}']"} | files
    )
    assert set(contents(bundle)) == {"bot.py", "bot.toml", "m/best.onnx"}
    assert "m/ (named in .gitignore, except what include names)" in result.left_out


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("run='./bot'", r'include = \["bot"\]'),
        ("run='.venv/bin/python a.py'", "runtime's own Python"),
        ("include=['modle']", "include names modle"),
    ],
)
def test_a_needed_file_that_would_be_missing_is_named(packed, toml, message):
    files = {"bot": elf(), "a.py": PLAY, ".venv/bin/python": "", ".gitignore": "bot"}
    with pytest.raises(InvalidError, match=message):
        packed({**files, "bot.toml": toml})


def test_a_bundle_written_into_its_own_folder_does_not_take_itself(tmp_path):
    folder(tmp_path, FILES)
    assert pack(tmp_path, tmp_path / "out.tgz") == pack(tmp_path, tmp_path / "out.tgz")


def test_memory_does_not_grow_with_a_file(packed):
    source = gzipped({"bot.py": PLAY, "model": bytes(24 << 20)})
    tracemalloc.start()
    try:
        packed(source)
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()


def random_project(rng):
    names = ["a", "b", "c d", "a.x", "b.x", "[a]"]
    globs = ["a", "b", "c d", "*", "**", "*.x", "?", "[ab].x", "[^a]", r"\[a\]"]
    files = {"bot.py": PLAY}
    for _ in range(12):
        place = rng.choices(names[:3], k=rng.randrange(3))
        files["/".join([*place, rng.choice(names[3:])])] = "x"
        if rng.random() < 0.3:
            files["/".join([*place, ".gitignore"])] = "\r\n".join(
                rng.choice(["", "", "!"])
                + rng.choice(["", "", "/"])
                + "/".join(rng.choices(globs, k=rng.choice([1, 1, 2, 3])))
                + rng.choice(["", "", "/"])
                for _ in range(4)
            )
    return files | {"bot.toml": "runtime='python'\nrun='true'"}


@pytest.mark.skipif(not shutil.which("git"), reason="compares with git")
def test_gitignore_is_read_as_git_reads_it(packed, bundle, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "repo"], check=True)
    git = ["git", "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"]
    for seed in range(40):
        source = folder(tmp_path / "repo" / str(seed), random_project(random.Random(seed)))
        packed(source)
        listed = os.fsdecode(subprocess.check_output(git, cwd=source)).split("\0")[:-1]
        expected = {name for name in listed if not name.endswith(".gitignore")}
        assert set(contents(bundle)) == expected | {"bot.toml"}, seed


def test_any_project_packs_to_a_fixed_point(packed):
    for seed in range(60):
        rng = random.Random(seed)
        files = random_project(rng)
        pieces = ["\ufeff", "#!", "\r", "\n", "\r\n", "x", "\0"]
        for name in rng.sample(["s.sh", "s", "A.java", "a/CACHEDIR.TAG", "b/pyvenv.cfg"], 3):
            files[name] = "".join(rng.choices(pieces, k=6))
        files["bot.toml"] += "\ninclude=['bot.py', '*.x', '!b.x']"
        files["a.x"] = "x"
        assert packed(zipped(files)).sha256 == packed(gzipped(files)).sha256
