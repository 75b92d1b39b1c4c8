"""The commands that build and start a bot in each language, given the file where it starts."""

import re
import shlex
from collections.abc import Callable
from pathlib import PurePosixPath

from arena.bundles.manifest import Manifest
from arena.bundles.python_bots import start_command
from arena.bundles.shell import argument
from arena.bundles.tree import Files
from arena.errors import InvalidError
from arena.toml import parse_toml

_SUFFIXES = {
    "python": (".py",),
    "node": (".js", ".mjs", ".cjs"),
    "java": (".java", ".jar"),
    "cpp": (".c", ".cpp", ".cc", ".cxx", ".c++"),
    "go": (".go",),
    "rust": (".rs",),
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes}
_MAINS = {
    "java": re.compile(r"\bvoid\s+main\s*\("),
    "cpp": re.compile(r"(?:^|\b(?:int|void|auto|signed|int32_t)[ \t]+)main\s*\(", re.MULTILINE),
    "go": re.compile(r"^func\s+main\s*\(", re.MULTILINE),
    "rust": re.compile(r"\bfn\s+main\s*\("),
}
_JAVA_PACKAGE = re.compile(r"^[ \t]*package\s+([\w.]+)\s*;", re.MULTILINE)
_JAVA_CLASS = re.compile(r"^(?:\w+ ){0,3}(?:class|record|enum|interface) +([\w$]+)", re.MULTILINE)
# One CPU and 512 MB: no collector threads, and room beside the heap for the JVM itself.
_JAVA = "java -XX:+UseSerialGC -XX:MaxRAMPercentage=60 -XX:-UsePerfData -Xss8m"
_CARGO_VENDOR = (
    """ --config 'source.crates-io.replace-with="vendored"'"""
    """ --config 'source.vendored.directory="vendor"'"""
)


def language_of(path: str) -> str | None:
    """The runtime that a source file's suffix stands for."""
    return _LANGUAGES.get(PurePosixPath(path).suffix.lower())


def has_main(path: str, files: Files) -> bool:
    main = _MAINS.get(language_of(path) or "")
    return bool(main and main.search(files[path].text()))


def is_test(path: str) -> bool:
    *folders, name = path.lower().split("/")
    in_tests = not {"test", "tests"}.isdisjoint(folders)
    return in_tests or name.startswith("test_") or name.endswith("_test.go")


def recipe(entry: str, files: Files) -> Manifest:
    recipes: dict[str | None, Callable[[str, Files], Manifest]] = {
        "python": _python,
        "node": _node,
        "java": _java,
        "cpp": _cpp,
        "go": _go,
        "rust": _rust,
    }
    return recipes.get(language_of(entry), executable)(entry, files)


def executable(entry: str, files: Files) -> Manifest:
    return Manifest("executable", shlex.quote(f"./{entry}"))


def cargo_project(files: Files) -> Manifest:
    try:
        cargo = parse_toml(files["Cargo.toml"].text())
        names = [target["name"] for target in cargo.get("bin") or [cargo["package"]]]
        name = "bot" if "bot" in names else cargo.get("package", {}).get("default-run", names[0])
        needs_crates = any("path" not in one for one in cargo.get("dependencies", {}).values())
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InvalidError(
            "Cargo.toml is not valid, or names no package. Mend it, or set build and run in "
            "bot.toml."
        ) from None
    vendored = _has_folder("vendor", files)
    configured = ".cargo/config.toml" in files or ".cargo/config" in files
    if needs_crates and not (vendored or configured):
        raise _not_vendored("Cargo.toml", "cargo vendor")
    options = _CARGO_VENDOR if vendored and not configured else ""
    build = f"cargo build --release --offline --target-dir target{options}"
    return Manifest("rust", shlex.quote(f"./target/release/{name}"), build)


def _python(entry: str, files: Files) -> Manifest:
    return Manifest("python", start_command(entry, files))


def _node(entry: str, files: Files) -> Manifest:
    return Manifest("node", f"node {argument(entry)}")


def _java(entry: str, files: Files) -> Manifest:
    if is_jar(entry):
        return Manifest("java", f"{_JAVA} -jar {argument(entry)}")
    text = files[entry].text()
    main = _MAINS["java"].search(text)
    classes = _JAVA_CLASS.findall(text[: main.start()] if main else "")
    name = classes[-1] if classes else PurePosixPath(entry).stem
    if package := _JAVA_PACKAGE.search(text):
        name = f"{package[1]}.{name}"
    path = shlex.quote(":".join(["classes", *filter(is_jar, sorted(files))]))
    # A Java class with a main of its own may still be one that the bot uses.
    sources = [one for one in _sources_beside(entry, files) if not is_jar(one)]
    build = f"javac -encoding UTF-8 -cp {path} -d classes {_arguments(sources)}"
    return Manifest("java", f"{_JAVA} -cp {path} {shlex.quote(name)}", build)


def _cpp(entry: str, files: Files) -> Manifest:
    sources = _linked_with(entry, files)
    in_c = [path for path in sources if path.endswith(".c")]
    in_cpp = [path for path in sources if not path.endswith(".c")]
    compiler = "g++ -std=gnu++20" if in_cpp else "gcc -std=gnu17"
    inputs = _arguments(sources)
    if in_c and in_cpp:
        inputs = f"{_arguments(in_cpp)} -x c {_arguments(in_c)}"
    headers = " -Iinclude" if _has_folder("include", files) else ""
    output = _output(files)
    build = f"{compiler} -O2 -pthread{headers} -o {output} {inputs} -lm"
    return Manifest("cpp", f"./{output}", build)


def _go(entry: str, files: Files) -> Manifest:
    folder = PurePosixPath(entry).parent
    if "go.mod" in files:
        module = files["go.mod"].text()
        if "require" in module.split() and "=>" not in module and not _has_folder("vendor", files):
            raise _not_vendored("go.mod", "go mod vendor")
        inputs = shlex.quote(f"./{folder}" if folder.name else ".")
    else:
        sources = _linked_with(entry, files)
        inputs = _arguments([path for path in sources if PurePosixPath(path).parent == folder])
    output = _output(files)
    return Manifest("go", f"./{output}", f"go build -o {output} {inputs}")


def _rust(entry: str, files: Files) -> Manifest:
    if "Cargo.toml" in files:
        return cargo_project(files)
    output = _output(files)
    build = f"rustc --edition 2021 -C opt-level=3 --crate-name bot -o {output} {argument(entry)}"
    return Manifest("rust", f"./{output}", build)


def _sources_beside(entry: str, files: Files) -> list[str]:
    language = language_of(entry)
    return [
        path
        for path in sorted(files)
        if path == entry or (language_of(path) == language and not is_test(path))
    ]


def _linked_with(entry: str, files: Files) -> list[str]:
    sources = _sources_beside(entry, files)
    return [path for path in sources if path == entry or not has_main(path, files)]


def _arguments(paths: list[str]) -> str:
    return " ".join(map(argument, paths))


def _output(files: Files) -> str:
    return "bot.out" if _has_folder("bot", files) else "bot"


def _has_folder(name: str, files: Files) -> bool:
    return any(path.startswith(f"{name}/") for path in files)


def is_jar(path: str) -> bool:
    return path.lower().endswith(".jar")


def _not_vendored(project: str, command: str) -> InvalidError:
    return InvalidError(
        f"{project} has dependencies, but a bot is built with no network. Run `{command}`, "
        'and if .gitignore names the folder, add include = ["vendor/"] to bot.toml.'
    )
