"""Which of a source's files go into the bundle, and why the others don't.

Packing a bundle again must leave nothing more out. So each rule here can only fire less often
once files are gone, and `.gitignore` files, whose negations would break that, are never taken.
"""

import time
from collections import defaultdict
from dataclasses import dataclass

from arena.bundles.limits import BundleLimits
from arena.bundles.manifest import MANIFEST_BYTES, MANIFEST_NAME, Manifest, parse_manifest
from arena.bundles.patterns import Pattern, last_match, parse_patterns
from arena.bundles.tree import (
    PATH_DEPTH,
    File,
    Files,
    Folder,
    Node,
    Special,
    check_path,
    composed,
    shown,
)
from arena.errors import InvalidError, LimitError

ENVIRONMENT = "a virtual environment"
_CLUTTER = {
    name: reason
    for reason, names in {
        "version control": (".git", ".hg", ".svn", ".gitignore"),
        "a cache": ("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
        ENVIRONMENT: (".venv", ".tox"),
        "made by macOS": ("__macosx", ".ds_store", "icon\r"),
        "made by Windows": ("thumbs.db", "desktop.ini"),
    }.items()
    for name in names
}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_ENVIRONMENT_PARTS = ("pyvenv.cfg", "bin", "include", "lib", "lib64", "scripts", "share")
_MANIFEST_NAMES = (MANIFEST_NAME, f"{MANIFEST_NAME}.txt")
_GITIGNORE_BYTES = 64 * 1024
_SHOWN_FOR_A_REASON = 8
MATCHING_CPU_S = 20.0


@dataclass(frozen=True)
class Selection:
    files: Files
    """By path, without `bot.toml`."""
    manifest: Manifest
    """As the team wrote it: blank if there is none."""
    left_out: dict[str, str]
    """The reason for each path. A folder's path ends in a slash."""
    enclosing: tuple[str, ...] = ()
    """The folders that lead from the source to the bundle's top."""


def select(top: Folder, limits: BundleLimits) -> Selection:
    children, beside, enclosing = _skip_enclosing_folders(top.children())
    manifest = _take_manifest(children)
    walk = _Walk(limits, manifest.include)
    walk.visit(children, (), (), ignored=None, included=False)
    walk.check_includes()
    return Selection(walk.files, manifest, beside | walk.left_out, enclosing)


def summary(left_out: dict[str, str]) -> tuple[str, ...]:
    """A few lines for each reason, folders first."""
    paths_by_reason = defaultdict(list)
    for path in sorted(left_out, key=lambda path: (not path.endswith("/"), path.count("/"), path)):
        paths_by_reason[left_out[path]].append(path)
    lines = []
    for reason, paths in paths_by_reason.items():
        lines += [f"{shown(path)} ({reason})" for path in paths[:_SHOWN_FOR_A_REASON]]
        if more := paths[_SHOWN_FOR_A_REASON:]:
            lines.append(f"{len(more):,} more ({reason})")
    return tuple(lines)


def _skip_enclosing_folders(
    children: dict[str, Node],
) -> tuple[dict[str, Node], dict[str, str], tuple[str, ...]]:
    """Goes down through enclosing folders. Also returns the clutter beside them, and them."""
    beside: dict[str, str] = {}
    enclosing: tuple[str, ...] = ()
    while True:
        clutter = {name: why for name in children if (why := _clutter_reason((name,), children))}
        rest = [node for name, node in children.items() if name not in clutter]
        if len(rest) != 1 or not isinstance(rest[0], Folder) or ".gitignore" in children:
            return dict(children), beside, enclosing
        beside |= {_label(name, children[name]): why for name, why in clutter.items()}
        enclosing += tuple(children.keys() - clutter.keys())
        children = rest[0].children()


def _take_manifest(children: dict[str, Node]) -> Manifest:
    names = sorted(name for name in children if name.lower() in _MANIFEST_NAMES)
    if not names:
        return Manifest("", "")
    if len(names) > 1:
        raise InvalidError(f"the bundle has both {' and '.join(names)}. Keep one, as bot.toml.")
    file = children.pop(names[0])
    if not isinstance(file, File):
        kind = file.kind if isinstance(file, Special) else "a folder"
        raise InvalidError(f"{names[0]} is {kind}. Make it a plain file.")
    return parse_manifest(file.head(MANIFEST_BYTES + 1))


def _clutter_reason(parts: tuple[str, ...], siblings: dict[str, Node]) -> str | None:
    """Why this is no part of any bot, where its name tells."""
    name = parts[-1].lower()
    if name.startswith("._"):
        return "made by macOS"
    if parts[-2:] == ("node_modules", ".bin"):
        return "npm's links"
    if "pyvenv.cfg" in siblings and name in _ENVIRONMENT_PARTS:
        return ENVIRONMENT  # Made by `python -m venv .` in the bot's own folder.
    return _CLUTTER.get(name)


def _label(path: str, node: Node) -> str:
    return f"{path}/" if isinstance(node, Folder) else path


class _Walk:
    def __init__(self, limits: BundleLimits, include: tuple[str, ...]) -> None:
        self.files: Files = {}
        self.left_out: dict[str, str] = {}
        self._limits = limits
        self._include = parse_patterns(
            composed(one[1:] if one.startswith("./") else one) for one in include
        )
        self._entries = 0
        self._size = 0
        self._deadline = time.thread_time() + MATCHING_CPU_S

    def visit(
        self,
        children: dict[str, Node],
        folder: tuple[str, ...],
        rules: tuple[Pattern, ...],
        ignored: str | None,
        included: bool,
    ) -> None:
        """`ignored` and `included` are what the folder's children inherit from it."""
        gitignore = children.get(".gitignore")
        if isinstance(gitignore, File) and not ignored:
            rules += _rules(gitignore, folder)
        for name, node in sorted(children.items()):
            self._count_entry()
            parts = (*folder, name)
            is_folder = isinstance(node, Folder)
            rule = None if ignored else last_match(rules, parts, is_folder)
            reason = "named in .gitignore" if rule and not rule.negated else ignored
            wish = last_match(self._include, parts, is_folder)
            wanted = not wish.negated if wish else included
            if clutter := _clutter_reason(parts, children):
                self._leave_out(parts, node, clutter, ignored)
            elif isinstance(node, Folder):
                self._visit_folder(node, parts, rules, reason, wanted, ignored)
            elif reason and not wanted:
                self._leave_out(parts, node, reason, ignored)
            else:
                self._take("/".join(parts), node)

    def check_includes(self) -> None:
        paths = [path.split("/") for path in (MANIFEST_NAME, *self.files)]
        for pattern in self._include:
            if not pattern.negated and not any(self._covers(pattern, path) for path in paths):
                raise InvalidError(
                    f"bot.toml: include names {shown(pattern.text)}, but there is no such file "
                    "to take. Write its path from the bot's top folder, with / and no backslash, "
                    "or remove it. "
                    "Nothing is taken from .git, caches or virtual environments."
                )

    def _visit_folder(
        self,
        folder: Folder,
        parts: tuple[str, ...],
        rules: tuple[Pattern, ...],
        reason: str | None,
        wanted: bool,
        parent_ignored: str | None,
    ) -> None:
        if reason and not self._include:
            self._leave_out(parts, folder, reason, parent_ignored)
            return
        children = folder.children()
        if any(mark in children for mark in _ENVIRONMENT_MARKS):
            self._leave_out(parts, folder, ENVIRONMENT, parent_ignored)
            return
        if "CACHEDIR.TAG" in children:
            reason = reason or "build output"
        if len(parts) > PATH_DEPTH:
            check_path("/".join((*parts, "")))
        before = len(self.files)
        if not reason or self._include:
            self.visit(children, parts, rules, reason, wanted)
        if reason and not wanted:
            partly = ", except what include names" if len(self.files) > before else ""
            self._leave_out(parts, folder, reason + partly, parent_ignored)

    def _take(self, path: str, node: File | Special) -> None:
        if isinstance(node, Special):
            raise InvalidError(
                f"{shown(path)} is {node.kind}, which a bundle can't hold. "
                "Put a plain file in its place, or name it in .gitignore."
            )
        check_path(path)
        self.files[path] = node
        self._size += node.size
        self._limits.check_files(len(self.files))
        self._limits.check_unpacked(self._size, shown(path))

    def _leave_out(
        self, parts: tuple[str, ...], node: Node, reason: str, parent_ignored: str | None
    ) -> None:
        if not parent_ignored:
            self.left_out[_label("/".join(parts), node)] = reason

    def _covers(self, pattern: Pattern, parts: list[str]) -> bool:
        self._check_time()
        ends = range(1, len(parts) + 1)
        return any(pattern.matches(parts[:end], end < len(parts)) for end in ends)

    def _count_entry(self) -> None:
        self._entries += 1
        self._limits.check_entries(self._entries)
        self._check_time()

    def _check_time(self) -> None:
        if time.thread_time() > self._deadline:
            raise LimitError(
                f"matching the bundle's files against .gitignore and include takes over "
                f"{MATCHING_CPU_S:.0f} s. Use fewer patterns, or fewer files."
            )


def _rules(gitignore: File, folder: tuple[str, ...]) -> tuple[Pattern, ...]:
    if gitignore.size > _GITIGNORE_BYTES:
        raise LimitError(
            f"{shown('/'.join((*folder, '.gitignore')))} is larger than "
            f"{_GITIGNORE_BYTES // 1024} KB. Name folders in it, rather than their files."
        )
    return parse_patterns(composed(gitignore.text()).split("\n"), depth=len(folder))
