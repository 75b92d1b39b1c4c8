"""Files of the repository that an installed arena also needs."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(relative: str) -> Path:
    """A path such as "examples/bots": in the wheel, or else in the checkout."""
    in_wheel = _PACKAGE / "_shipped" / relative
    return in_wheel if in_wheel.exists() else _PACKAGE.parents[1] / relative
