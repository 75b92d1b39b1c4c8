"""Short and odd files, on which a statistical guess at the encoding goes wrong."""

import gzip
import json

import pytest

from arena import InvalidError
from arena.bundles.manifest import decode_text
from arena.files import read_text
from arena.log_lines import read_known_lines

WESTERN = ["", "È", "Più\n", "Caffè\n", "L’Aquila €\n", "ÀÈÌÒÙ àèìòù", "{}", "# coding: cp1252\nè"]
SAVED = [
    *((text, "cp1252") for text in WESTERN),
    *(
        (text, encoding)
        for text in [*WESTERN, "東京\n", "🂡🂡", "§¶±×÷", "a\n" * 50_000 + "è"]
        for encoding in ("utf-8", "utf-8-sig", "utf-16")
    ),
    ("a\n" * 50_000 + "è", "cp1252"),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file"


def test_text_reads_as_it_was_written(path):
    for text, encoding in SAVED:
        path.write_bytes(text.encode(encoding))
        assert read_text(path) == text, encoding
        assert decode_text(text.encode(encoding)) == text, encoding


@pytest.mark.parametrize(
    "data",
    [
        "Caffè\n".encode("mac-roman"),
        "Caffè\n".encode("utf-16")[:-1],
        "Caffè\n".encode("utf-16-le"),
        "Caffè\n".encode("utf-32"),
        "Più\n".encode("utf-8-sig") + "Caffè\n".encode("cp1252"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(path, data):
    path.write_bytes(data)
    with pytest.raises(InvalidError, match="Save it as plain text in UTF-8"):
        read_text(path)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ('run = "東 €"\r\n'.encode("utf-16-le"), 'run = "東 €"\n'),
        ('run = "東 €"\r\n'.encode("utf-16-be"), 'run = "東 €"\n'),
        ("*.o\r\n".encode("utf-16") + b"\n", "*.o\n\ufffd"),
        (b"int main() // \x81", "int main() // \ufffd"),
    ],
)
def test_a_bundles_files_are_read_even_without_a_bom_or_with_damage(data, text):
    assert decode_text(data) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_a_logs_first_accent_may_come_late(path, encoding, packed):
    lines = [{"type": "match", "format": 1, "id": name} for name in ["a" * 100_000, "Più 東京"]]
    text = "".join(json.dumps(line, ensure_ascii=False) + "\r\n" for line in lines)
    path.write_bytes(packed(text.encode(encoding)))
    assert list(read_known_lines(path)) == list(enumerate(lines, 1))
