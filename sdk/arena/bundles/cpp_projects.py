"""Builds C and C++: with the project's CMake or Make if that works, and else with the compiler."""

import posixpath
import re
import shlex

from arena.bundles.build_scripts import CMAKE_SCRIPT, MAKE_SCRIPT
from arena.bundles.languages import has_folder, linked_with, output_name
from arena.bundles.manifest import Manifest
from arena.bundles.shell import arguments
from arena.bundles.tree import Files

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_CMAKE_FOLDER = ".arena/build"
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]{1,512})[">]', re.MULTILINE)
_OPTIMISES_OR_DEFINES = re.compile(r"(?<![\w-])-(?:O(?!0)|D)")


def cpp_project(entry: str, files: Files) -> Manifest:
    output = output_name(files)
    ways = [_compile(sources, output, files) for sources in _source_lists(entry, files)]
    if "CMakeLists.txt" in files:
        ways.insert(0, _cmake(entry, output))
    elif makefile := next((files[name] for name in _MAKEFILES if name in files), None):
        # Where a Makefile adds nothing, the compiler's -O2 makes the faster bot.
        place = 0 if _OPTIMISES_OR_DEFINES.search(makefile.text()) else len(ways)
        ways.insert(place, shlex.join(["sh", MAKE_SCRIPT, entry, output]))
    return Manifest("cpp", f"./{output}", " || ".join(ways))


def _cmake(entry: str, output: str) -> str:
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_PROJECT_INCLUDE:FILEPATH": CMAKE_SCRIPT,
        "ARENA_ENTRY": entry,
        "ARENA_OUTPUT": output,
    }
    options = shlex.join(f"-D{name}={value}" for name, value in settings.items())
    return (
        f"cmake -S . -B {_CMAKE_FOLDER} --log-level=WARNING {options}"
        f" && cmake --build {_CMAKE_FOLDER} --config Release --target arena_bot"
    )


def _compile(sources: list[str], output: str, files: Files) -> str:
    in_c = [path for path in sources if path.endswith(".c")]
    in_cpp = [path for path in sources if not path.endswith(".c")]
    compiler = "g++ -std=gnu++20" if in_cpp else "gcc -std=gnu17"
    inputs = arguments(sources)
    if in_c and in_cpp:
        inputs = f"{arguments(in_cpp)} -x c {arguments(in_c)}"
    headers = " -Iinclude" if has_folder("include", files) else ""
    return f"{compiler} -O2 -pthread{headers} -o {output} {inputs} -lm"


def _source_lists(entry: str, files: Files) -> list[list[str]]:
    """The sources that no other includes; then all, if an #include may be one that is skipped."""
    sources = linked_with(entry, files)
    seen, waiting = set(sources), list(sources)
    included, certain = set[str](), True
    linked = frozenset(sources) - {entry}
    while waiting:
        path = waiting.pop()
        text = files[path].text()
        found = {_resolved(name, path, files) for name in _INCLUDE.findall(text)} - {"", path}
        if found & linked:
            included |= found & linked
            certain = certain and "#if" not in text and "/*" not in text
        waiting += found - seen
        seen |= found
    rest = [path for path in sources if path not in included]
    return [rest] if certain else [rest, sources]


def _resolved(name: str, includer: str, files: Files) -> str:
    folders = (posixpath.dirname(includer), "include")
    paths = (posixpath.normpath(posixpath.join(folder, name)) for folder in folders)
    return next((path for path in paths if path in files), "")
