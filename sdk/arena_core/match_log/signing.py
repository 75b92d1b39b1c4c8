"""A log's Ed25519 signature: its last line, which covers every line before it.

What is signed is the SHA-256 of those lines as `encoded` writes them. The server can thus hash the
bytes that it sends, while a reader hashes what it has parsed, whatever the file's encoding.
"""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

from arena.errors import InvalidError
from arena.log_lines import FORMAT, KNOWN_TYPES, LogError, read_every_line
from arena_core.match_log.lines import encoded

# Domain separation: nothing else that the key might sign can pass for a log.
_CONTEXT = b"scopone-arena log 1\n"


def fingerprint(key: SigningKey) -> str:
    """The whole public key in hex, which is no longer than a hash of it would be."""
    return bytes(key.verify_key).hex()


class LogSigner:
    """Signs one log as it streams."""

    def __init__(self, key: SigningKey) -> None:
        self._key = key
        self._digest = hashlib.sha256()

    def marked(self, header: bytes) -> bytes:
        """A `tournament` line that names the key, so that a missing signature is noticed."""
        return header.removesuffix(b"}\n") + f',"signed_by":"{fingerprint(self._key)}"}}\n'.encode()

    def add(self, data: bytes) -> None:
        self._digest.update(data)

    def last_line(self) -> bytes:
        signature = self._key.sign(_CONTEXT + self._digest.digest()).signature
        return encoded(_signature_data(fingerprint(self._key), signature.hex()))


class SignatureCheck:
    """Checks one log as it is read. With `key`, the log must be signed by that key."""

    def __init__(self, path: Path, key: str | None) -> None:
        self._path = path
        self._wanted = None if key is None else key.strip().lower()
        if self._wanted is not None and not _is_hex(self._wanted, 32):
            raise InvalidError("a key is 64 hex digits. Copy it from: arena tournament show.")
        self.signed_by: str | None = None

    def lines(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """As `read_known_lines` gives them. They are proved only once the last is taken."""
        digest, named, number = hashlib.sha256(), set[str](), 0
        for number, data in read_every_line(self._path):
            if self.signed_by is not None:
                raise LogError(self._path, number, "this line was added after the log's signature")
            if data["type"] == "signature":
                self.signed_by = self._signer(number, data, digest.digest())
                if named - {self.signed_by}:
                    raise LogError(self._path, number, "an earlier line names another signing key")
                continue
            if "signed_by" in data:
                named.add(str(data["signed_by"])[:100])
            try:
                digest.update(encoded(data))
            except RecursionError:
                raise LogError(self._path, number, "this line is nested too deeply") from None
            if data["type"] in KNOWN_TYPES:
                yield number, data
        if self.signed_by is None and named:
            problem = "the log ends without its signature, so it is cut short. Download it again"
            raise LogError(self._path, number + 1, problem)
        if self.signed_by is None and self._wanted is not None:
            raise InvalidError(
                f"{self._path} is not signed, so --key can't be checked. Download it again."
            )

    def _signer(self, number: int, data: dict[str, Any], digest: bytes) -> str:
        key, signature = str(data.get("key")), str(data.get("signature"))
        well_formed = _is_hex(key, 32) and _is_hex(signature, 64)
        if not well_formed or data != _signature_data(key, signature):
            raise LogError(self._path, number, "the signature is malformed")
        if self._wanted not in (None, key):
            raise LogError(self._path, number, f"the log is signed by another key, {key}")
        try:
            VerifyKey(bytes.fromhex(key)).verify(_CONTEXT + digest, bytes.fromhex(signature))
        except BadSignatureError:
            problem = "the signature does not fit: the log was changed after it was signed"
            raise LogError(self._path, number, problem) from None
        return key


def _signature_data(key: str, signature: str) -> dict[str, Any]:
    return {"type": "signature", "format": FORMAT, "key": key, "signature": signature}


def _is_hex(text: str, size: int) -> bool:
    return re.fullmatch(f"[0-9a-f]{{{2 * size}}}", text) is not None
