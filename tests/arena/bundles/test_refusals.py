import gzip
import os
import random
import re
import stat
import sys
import tarfile
import zipfile

import pytest

from arena.bundles import selection
from arena.bundles.packing import BundleLimits, pack
from arena.bundles.unpacking import unpack
from arena.errors import InvalidError, LimitError
from tests.arena.bundles.making import (
    PLAY,
    contents,
    entry,
    folder,
    gzipped,
    header,
    tar,
    tarred,
    zipped,
)

BOT = entry("bot.py", PLAY)
SMALL = BundleLimits(upload_mb=1, unpacked_mb=2, files=5)


@pytest.mark.parametrize("archive", [zipped, gzipped])
@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["../x"], "outside"),
        (["a\\..\\..\\x"], "outside"),
        (["/x"], "outside"),
        (["C:\\x"], "outside"),
        (["./bot.py"], "twice"),
        (["a", "a/b"], "twice"),
        (["a/b", "a"], "twice"),
        (["bot.toml/a"], "bot.toml is a folder"),
        (["bot.toml", "BOT.TOML"], "Keep one"),
        (["a\x1b[2J"], r"a\\x1b\[2J is not a usable"),
        (["a" * 300], "not a usable"),
        (["a/" * 40 + "b"], "too long"),
    ],
)
def test_a_bad_name_is_refused(packed, archive, names, message):
    with pytest.raises(InvalidError, match=message):
        packed(archive({"bot.py": PLAY, **dict.fromkeys(names, "")}))


@pytest.mark.parametrize(
    "kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE, tarfile.FIFOTYPE]
)
def test_links_and_devices_are_refused_unless_left_out(packed, kind):
    with pytest.raises(InvalidError, match=r"odd is a (link|device)"):
        packed(tar(BOT, header("odd", kind=kind)))
    assert packed(tar(BOT, header(".venv/bin/python", kind=kind))).files == 2


def test_a_link_in_a_zip_is_refused(packed):
    link = zipfile.ZipInfo("odd")
    link.external_attr = stat.S_IFLNK << 16
    with pytest.raises(InvalidError, match="odd is a link"):
        packed(zipped({"bot.py": PLAY, link: "bot.py"}))


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
@pytest.mark.parametrize("make", [lambda path: path.symlink_to(".."), lambda path: os.mkfifo(path)])
def test_a_link_or_pipe_in_a_folder_is_not_followed(packed, tmp_path, make):
    source = folder(tmp_path / "bot", {"bot.py": PLAY})
    make(source / "odd")
    with pytest.raises(InvalidError, match="odd is a"):
        packed(source)


def encrypted():
    data = bytearray(zipped({"bot.py": PLAY}))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


UNREADABLE = {
    "password": encrypted(),
    "Deflate": zipped({"bot.py": PLAY}, zipfile.ZIP_BZIP2),
    "ends too soon": BOT,
    "bad checksum": tar(BOT, b"1" * 512),
    "after its end": tar(BOT) + tar(BOT),
    "sparse": tar(BOT, header("a", kind=tarfile.GNUTYPE_SPARSE)),
    "negative": tar(BOT, header("a", -512, style=tarfile.GNU_FORMAT)),
    "wrong length": tar(entry("x", "0 a=b\n", kind=tarfile.XHDTYPE), BOT),
    "not a zip or tar.gz": b"7z\xbc\xaf\x27\x1c",
}


@pytest.mark.parametrize("message", UNREADABLE)
def test_an_archive_that_cannot_be_read_says_why(packed, message):
    with pytest.raises(InvalidError, match=message):
        packed(UNREADABLE[message])


TOO_LARGE = {
    # Only the header is there, so this is refused before any content is read.
    "declared size": (header("big", 1 << 40), "big takes .* 2 MB unpacked"),
    "zip bomb": (zipped({"bot.py": PLAY, "big": bytes(3 << 20)}), "2 MB unpacked"),
    "pax header": (header("x", 1 << 30, tarfile.XHDTYPE), "extended headers"),
    "long name": (header("x", 1 << 30, tarfile.GNUTYPE_LONGNAME), "extended headers"),
    "endless headers": (header("x", 0, tarfile.XHDTYPE) * 3000, "5 files"),
    "files": (zipped({f"{n}.py": "" for n in range(6)}), "5 files"),
    "folders": (zipped({f"{n}/": "" for n in range(1100)}), "5 files"),
    "upload": ({"bot.py": PLAY, "noise": random.Random(0).randbytes(3 << 19)}, "1 MB packed"),
    "gitignore": ({"bot.py": PLAY, ".gitignore": "a\n" * 40_000}, "64 KB"),
}


@pytest.mark.parametrize("case", TOO_LARGE)
def test_a_limit_is_named_and_nothing_is_written(packed, tmp_path, case):
    source, message = TOO_LARGE[case]
    with pytest.raises(LimitError, match=message):
        packed(source, SMALL)
    assert [path.name for path in tmp_path.iterdir()] == ["source-0"]


def test_what_a_folder_leaves_out_does_not_count(packed):
    files = {"bot.py": PLAY, ".git/big": bytes(3 << 20), **dict.fromkeys("abc", "")}
    assert packed(files, SMALL).files == SMALL.files


def test_a_pattern_made_to_backtrack_is_just_a_pattern(packed):
    patterns = "*a" * 40 + "b\n" + "**/a/" * 14 + "b"
    files = {"bot.py": PLAY, ".gitignore": patterns, "a" * 200: "", "a/" * 30 + "c": ""}
    assert packed(zipped(files)).files == 4


def test_matching_stops_when_its_time_is_spent(packed, monkeypatch):
    monkeypatch.setattr(selection, "MATCHING_CPU_S", -1)
    with pytest.raises(LimitError, match="fewer patterns"):
        packed({"bot.py": PLAY})


@pytest.mark.parametrize(
    "odd", [entry("../x"), header("x", kind=tarfile.SYMTYPE)], ids=["up", "link"]
)
def test_unpack_does_not_trust_its_bundle_either(bundle, tmp_path, odd):
    bundle.write_bytes(gzip.compress(tar(entry("bot.toml", "runtime='go'\nrun='x'"), odd)))
    with pytest.raises(InvalidError, match=r"outside|not a plain file"):
        unpack(bundle, tmp_path / "out")
    assert not list(tmp_path.rglob("x"))


@pytest.mark.parametrize("archive", [zipped, gzipped, tarred])
def test_a_mangled_archive_is_refused_or_packs_to_a_sound_bundle(packed, bundle, archive):
    whole = archive({"bot.py": PLAY, "dati/però": "x" * 50, "bot.toml": "run='bot.py'"})
    rng = random.Random(1)
    refused = 0
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.choice([0, 255, rng.randrange(256)])
        try:
            packed(
                bytes(data[: rng.choice([None, None, rng.randrange(len(data))])]), SMALL, "a.zip"
            )
        except (InvalidError, LimitError) as error:
            assert str(error).isprintable()
            refused += 1
        else:
            assert "bot.toml" in contents(bundle)
    assert refused > 50


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("mien", 'Did you mean "{}/mine"?'),
        ("mine/bto.py", 'Did you mean "{}/mine/bot.py"?'),
        ("mine/bot.pyy", 'Did you mean "{}/mine/bot.py"?'),
        ("mien/bot.py", 'Did you mean "{}/mine/bot.py"?'),
        ("mien/other.py", "Give a "),
        ("mine/xyz.py", "Give a "),
        ("mine/bot.py/x", "Give a "),
    ],
)
def test_a_mistyped_path_gets_the_one_that_was_meant(tmp_path, bundle, typed, advice):
    folder(tmp_path / "mine", {"bot.py": "", "bot.toml": ""})
    with pytest.raises(InvalidError, match=re.escape(f"doesn't exist. {advice.format(tmp_path)}")):
        pack(tmp_path / typed, bundle)
