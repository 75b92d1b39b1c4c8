"""Folders, archives and binaries for the bundle tests."""

import gzip
import io
import struct
import tarfile
import zipfile

PLAY = "def play(view):\n    return view.legal[0]\n"


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def folder(path, files):
    path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(encoded(content))
    return path


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name)
            archive.writestr(member, content, method)
    return buffer.getvalue()


def header(name, size=0, kind=tarfile.REGTYPE, style=tarfile.PAX_FORMAT):
    member = tarfile.TarInfo(name)
    member.size, member.type = size, kind
    return member.tobuf(style, "utf-8")


def entry(name, content="", **options):
    data = encoded(content)
    return header(name, len(data), **options) + data + bytes(-len(data) % 512)


def tar(*entries):
    return b"".join(entries) + bytes(1024)


def tarred(files, **options):
    return tar(*(entry(name, content, **options) for name, content in files.items()))


def gzipped(files):
    return gzip.compress(tarred(files), mtime=0)


def contents(bundle):
    with tarfile.open(bundle) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def elf(machine=62, system=0):
    return b"\x7fELF\x02\x01\x01" + bytes([system]) + bytes(10) + struct.pack("<H", machine)


def mach_o(cpu=0x0100000C):
    return b"\xcf\xfa\xed\xfe" + struct.pack("<I", cpu)


def pe(machine=0x8664):
    return b"MZ" + bytes(58) + struct.pack("<I", 64) + b"PE\0\0" + struct.pack("<H", machine)
