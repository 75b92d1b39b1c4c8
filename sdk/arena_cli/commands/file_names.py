"""The names of teams and tournaments as the names of files."""

import re

_UNFIT = re.compile(r'[<>:"/\\|?*]|^[.-]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_LONGEST_BYTES = 200


def file_name(name: str) -> str:
    """One that every system takes, and that is neither hidden nor read as a flag."""
    fit = _UNFIT.sub("_", name.encode()[:_LONGEST_BYTES].decode(errors="ignore"))
    return f"_{fit}" if _WINDOWS_DEVICE.match(fit) else fit
