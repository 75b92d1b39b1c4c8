"""A "Did you mean" hint for a path that doesn't exist."""

from contextlib import suppress
from pathlib import Path

from arena.spelling import did_you_mean


def did_you_mean_path(path: Path) -> str:
    """A sentence to append to an error, or nothing if no path differs by one near name."""
    with suppress(OSError):  # A folder that can't be read gives no hint.
        for wrong in (path, *path.parents):
            if wrong.parent.is_dir():
                return _with_another_name(wrong, path.relative_to(wrong))
    return ""


def _with_another_name(wrong: Path, below: Path) -> str:
    names = {str(each / below): each.name for each in wrong.parent.iterdir()}

    def own_part(text: str) -> str:
        """A folder or a suffix in common would make any two paths look alike."""
        return names.get(text, text).casefold().removesuffix(wrong.suffix.casefold())

    existing = [path for path in names if path.isprintable() and Path(path).exists()]
    return did_you_mean(wrong.name, existing, own_part)
