"""Single key presses from a terminal, on any system."""

import os
import re
import sys
from collections.abc import Generator
from typing import Final

# What follows ESC [ or ESC O on a POSIX terminal, and 0 or 0xE0 on Windows.
_ANSI: Final = {"A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end"}
_ANSI_NUMBERED: Final = {"1~": "home", "4~": "end", "7~": "home", "8~": "end"}
_WINDOWS: Final = {"H": "up", "P": "down", "M": "right", "K": "left", "G": "home", "O": "end"}
_KEY: Final = re.compile(r"\x1b[\[O]([0-9;]*[~A-Za-z])|(.)", re.DOTALL)


def key_presses() -> Generator[str, None, None]:
    """Each key, as its character or a name such as "left". Closing this restores the terminal."""
    if sys.platform == "win32":
        import msvcrt

        while True:
            key = msvcrt.getwch()
            yield _WINDOWS.get(msvcrt.getwch(), "") if key in "\x00\xe0" else key
    else:
        import termios
        import tty

        terminal = sys.stdin.fileno()
        before = termios.tcgetattr(terminal)
        try:
            tty.setcbreak(terminal, termios.TCSANOW)
            while typed := os.read(terminal, 4096):
                for sequence, character in _KEY.findall(typed.decode(errors="ignore")):
                    yield character or (_ANSI | _ANSI_NUMBERED).get(sequence, "")
        finally:
            termios.tcsetattr(terminal, termios.TCSANOW, before)
