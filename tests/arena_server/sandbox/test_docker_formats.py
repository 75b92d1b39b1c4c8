"""What crosses between Docker and the server. These tests need no Docker."""

import io
import struct
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_core.base.limits import Limits
from arena_core.processes.interface import BuildError
from arena_server.sandbox.docker.layer import write_layer
from arena_server.sandbox.docker.streams import FrameParser


@given(st.lists(st.tuples(st.sampled_from([1, 2]), st.binary(max_size=30))), st.integers(1, 40))
def test_frames_are_read_wherever_the_socket_cuts_them(sent, step):
    wire = b"".join(struct.pack(">BxxxI", stream, len(data)) + data for stream, data in sent)
    frames = FrameParser()
    read = [piece for at in range(0, len(wire), step) for piece in frames.split(wire[at:][:step])]

    def bytewise(pieces):
        return [(stream, byte) for stream, data in pieces for byte in data]

    assert bytewise(read) == bytewise(sent)


def layer_of(folder, *entries):
    with tarfile.open(folder / "built.tar", "w") as archive:
        for name, kind, link in entries:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname, entry.mode, entry.uid = kind, link, 0o6700, 7
            archive.addfile(entry)
    layer = io.BytesIO()
    write_layer(folder / "built.tar", layer, Limits())
    layer.seek(0)
    with tarfile.open(fileobj=layer) as archive:
        return [(entry.name, entry.mode, entry.uid) for entry in archive]


def test_layer_holds_no_devices_owners_or_set_id_bits(tmp_path):
    layer = layer_of(tmp_path, ("./a/b", tarfile.REGTYPE, ""), ("disk", tarfile.BLKTYPE, ""))
    assert layer == [("bot", 0o755, 0), ("bot/a", 0o755, 0), ("bot/a/b", 0o755, 0)]


@pytest.mark.parametrize(
    "entries",
    [
        [("../bin/sh", tarfile.REGTYPE, "")],
        [("/bin/sh", tarfile.REGTYPE, "")],
        [(".", tarfile.SYMTYPE, "/bin")],
        [("out", tarfile.SYMTYPE, "/bin"), ("out/sh", tarfile.REGTYPE, "")],
        [("copy", tarfile.LNKTYPE, "missing")],
    ],
)
def test_layer_can_reach_nothing_outside_the_bots_folder(tmp_path, entries):
    with pytest.raises(BuildError, match="can't hold the path"):
        layer_of(tmp_path, *entries)
