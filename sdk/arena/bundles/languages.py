"""What a file's name and text say of its language, and of its part in a project."""

import re
from pathlib import PurePosixPath

from arena.bundles.tree import Files

_SUFFIXES = {
    "python": (".py",),
    "node": (".js", ".mjs", ".cjs"),
    "java": (".java", ".jar"),
    "cpp": (".c", ".cpp", ".cc", ".cxx", ".c++"),
    "go": (".go",),
    "rust": (".rs",),
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes}
MAINS = {
    "java": re.compile(r"\bvoid\s+main\s*\("),
    "cpp": re.compile(r"(?:^|\b(?:int|void|auto|signed|int32_t)[ \t]+)main\s*\(", re.MULTILINE),
    "go": re.compile(r"^func\s+main\s*\(", re.MULTILINE),
    "rust": re.compile(r"\bfn\s+main\s*\("),
}


def language_of(path: str) -> str | None:
    """The runtime that a source file's suffix stands for."""
    return _LANGUAGES.get(PurePosixPath(path).suffix.lower())


def has_main(path: str, files: Files) -> bool:
    main = MAINS.get(language_of(path) or "")
    return bool(main and main.search(files[path].text()))


def is_test(path: str) -> bool:
    # Below Maven's main/java, a folder called test is part of a package's name.
    *folders, name = path.lower().partition("main/java/")[0].split("/")
    in_tests = not {"test", "tests"}.isdisjoint(folders)
    return in_tests or name.startswith("test_") or name.endswith("_test.go")


def is_generated(path: str) -> bool:
    """Whether CMake wrote or fetched it. Its probes of the compiler each have a `main`."""
    return "CMakeFiles/" in path or "/_deps/" in path


def is_jar(path: str) -> bool:
    return path.lower().endswith(".jar")


def sources_beside(entry: str, files: Files) -> list[str]:
    language = language_of(entry)
    return [
        path
        for path in sorted(files)
        if path == entry
        or (language_of(path) == language and not is_test(path) and "CMakeFiles/" not in path)
    ]


def linked_with(entry: str, files: Files) -> list[str]:
    sources = sources_beside(entry, files)
    return [path for path in sources if path == entry or not has_main(path, files)]


def output_name(files: Files) -> str:
    """What to call the program that a build makes."""
    return "bot.out" if has_folder("bot", files) else "bot"


def has_folder(name: str, files: Files) -> bool:
    return any(path.startswith(f"{name}/") for path in files)
