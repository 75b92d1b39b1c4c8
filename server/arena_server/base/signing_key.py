"""The key in the data folder that signs this arena's logs."""

from pathlib import Path

from nacl.signing import SigningKey

from arena.errors import InvalidError
from arena.files import read_text, replacing

KEY_FILE = "signing.key"


def signing_key_in(data: Path) -> SigningKey:
    """Made at the first start. A damaged one is never replaced, as teams may have noted it."""
    path = data / KEY_FILE
    if not path.exists():
        with replacing(path, private=True) as file:
            file.write(f"{bytes(SigningKey.generate()).hex()}\n".encode())
    try:
        return SigningKey(bytes.fromhex(read_text(path)))
    except (ValueError, InvalidError):
        raise InvalidError(
            f"{path} holds no usable key. Unzip it from a backup; or delete it to have a new "
            "one made, and publish the new fingerprint."
        ) from None
