"""Uploads: a refusal leaves nothing; a bundle repacks to itself and unpacks inside its folder."""

import gzip
import io
import tarfile
import warnings
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

from arena.bundles.limits import MB, BundleLimits
from arena.bundles.packing import Packed, pack
from arena.bundles.unpacking import unpack
from arena.errors import InvalidError, LimitError
from fuzz.mutation import Mutator

_LIMITS = BundleLimits(upload_mb=1, unpacked_mb=1, files=20)
_ZIP_NAME_LENGTH = 16_000  # at four bytes a character, about all that a zip can hold
_KINDS = (tarfile.DIRTYPE, tarfile.SYMTYPE, tarfile.FIFOTYPE, tarfile.XHDTYPE, tarfile.REGTYPE)
_WORDS = ("../", "/", "\\", "./", "**/", "!", "[", "*", "'", "e\u0300", "\r\n", "\ufeff", "#!")
_PLAY = b"def play(view):\n    return view.legal[0]\n"
_PROJECTS = (
    {"bot.py": _PLAY, "helper.py": b"import numpy\n", "requirements.txt": b"numpy\n"},
    {"top/bot.py": _PLAY, "top/.gitignore": b"*.log\n!a.log\n/b/**/[a-c]?\n", "top/x.log": b""},
    {"bot.toml": b'runtime = "sh"\nrun = "sh run.sh"\ninclude = ["build/"]\n'}
    | {"run.sh": b"#!/bin/sh\r\nbuild/a\r\n"}
    | {"build/a": b"\x7fELF\x02\x01\x01" + bytes(11) + b"\x3e\0", ".git/HEAD": b""},
    {"src/Bot.java": b"package a;\nclass Bot { public static void main(String[] a) {} }\n"},
    {"go.mod": b"module bot\n", "main.go": b"package main\nfunc main() {}\n"},
    {"package.json": b'{"main": "bot.js", "scripts": {"start": "node bot.js"}}', "bot.js": b"1"},
    {"Cargo.toml": b'[package]\nname = "bot"\n', "src/main.rs": b"fn main() {}\n"},
    {"bot.cpp": b"int main() {}\n", "però.h": b""},
)


@dataclass(frozen=True)
class _Member:
    name: str
    content: bytes
    kind: bytes = tarfile.REGTYPE


_MEMBERS = [[_Member(*file) for file in project.items()] for project in _PROJECTS]


def seeds() -> list[bytes]:
    return [write(members) for members in _MEMBERS for write in (_tar, _zip)]


def mutate(data: bytes, mutator: Mutator) -> bytes:
    """Mostly changes a member and writes the archive again, since checksums stop all else."""
    rng, members = mutator.rng, _members(data)
    if not members or rng.random() < 0.25:
        return mutator.scramble(data)
    member, roll = members.pop(rng.randrange(len(members))), rng.random()
    if roll < 0.35:
        name = mutator.text(member.name.encode(errors="replace"), _WORDS)
        members.append(replace(member, name=name.decode(errors="surrogateescape")))
    elif roll < 0.75:
        members.append(replace(member, content=mutator.text(member.content, _WORDS)))
    elif roll < 0.8:
        members.append(replace(member, kind=rng.choice(_KINDS)))
    elif roll < 0.95:
        members += [member, rng.choice(rng.choice(_MEMBERS))]
    return rng.choice((_tar, _zip))(members)


def check(data: bytes, folder: Path) -> bool:
    source, bundle, again = folder / "upload", folder / "bundle", folder / "again"
    source.write_bytes(data)
    try:
        packed = pack(source, bundle, _LIMITS)
    except (InvalidError, LimitError) as error:
        assert str(error).isprintable()
        assert list(folder.iterdir()) == [source]
        return False
    pack(bundle, again, _LIMITS)
    assert again.read_bytes() == bundle.read_bytes()
    again.unlink()
    _check_unpacking(bundle, packed, folder)
    return True


def _check_unpacking(bundle: Path, packed: Packed, folder: Path) -> None:
    members, top = _members(bundle.read_bytes()), folder / "a" / "b" / "bot"
    assert len(members) == packed.files <= _LIMITS.files
    assert sum(len(member.content) for member in members) <= _LIMITS.unpacked_mb * MB
    for member in members:
        assert member.kind == tarfile.REGTYPE
        assert not {"", ".", ".."} & set(member.name.split("/"))
    before = set(folder.iterdir())
    assert unpack(bundle, top) == packed.manifest
    written = {path for path in folder.rglob("*") if not path.is_dir()} - before
    expected = {top / member.name: member.content for member in members}
    assert {path: path.read_bytes() for path in written} == expected


def _members(data: bytes) -> list[_Member]:
    """As the standard library reads them; none if it can't, whatever it raises."""
    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as zipped:
                return [_Member(each.filename, zipped.read(each)) for each in zipped.infolist()]
        with tarfile.open(fileobj=io.BytesIO(data), encoding="utf-8") as tar:
            files = [(each, tar.extractfile(each) if each.isreg() else None) for each in tar]
            return [_Member(m.name, file.read() if file else b"", m.type) for m, file in files]
    except Exception:
        return []


def _tar(members: list[_Member]) -> bytes:
    blocks = []
    for member in members:
        header = tarfile.TarInfo(member.name)
        header.size, header.type = len(member.content), member.kind
        padding = bytes(-header.size % tarfile.BLOCKSIZE)
        blocks += [header.tobuf(tarfile.PAX_FORMAT, "utf-8"), member.content, padding]
    return gzip.compress(b"".join(blocks) + bytes(2 * tarfile.BLOCKSIZE), 1, mtime=0)


def _zip(members: list[_Member]) -> bytes:
    buffer = io.BytesIO()
    # A name that is there twice is a case worth making.
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w") as archive:
        for member in members:
            name = member.name[:_ZIP_NAME_LENGTH].encode(errors="replace").decode().split("\0")[0]
            archive.writestr(zipfile.ZipInfo(name or "."), member.content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
