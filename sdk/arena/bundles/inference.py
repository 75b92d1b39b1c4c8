"""Makes a manifest explicit: infers the settings that the team left out from its files."""

import json
import posixpath
from dataclasses import replace
from pathlib import PurePosixPath

from arena.bundles.binaries import is_program
from arena.bundles.cargo_projects import cargo_project
from arena.bundles.languages import has_main, is_generated, is_jar, is_test, language_of
from arena.bundles.manifest import RUNTIMES, Manifest
from arena.bundles.python_bots import is_entry, speaks_protocol, with_plain_python, with_starter
from arena.bundles.python_bots import needs_runner as needs_runner  # A released name.
from arena.bundles.recipes import executable, recipe
from arena.bundles.shell import argument as argument  # A released name.
from arena.bundles.shell import programs_of, words_of
from arena.bundles.tree import Files, shown
from arena.bundles.unsupported import refuse_other_languages, refuse_windows_paths
from arena.errors import InvalidError

_ENTRY_STEMS = ("bot", "main", "index", "__main__")
_LIBRARY_FOLDERS = frozenset(("node_modules", "vendor"))
_TOOL_FILES = (".config.js", ".config.mjs", ".config.cjs", "-wrapper.jar")
_INTERPRETERS = {"python": "python", "python3": "python", "node": "node", "java": "java"}
_EXAMPLE = 'such as runtime = "python" and run = "python bot.py"'


def complete(manifest: Manifest, files: Files) -> Manifest:
    """The manifest with a runtime and whole commands. Completing it again changes nothing."""
    language = _language(manifest.runtime)
    if language == "python" or not manifest.runtime:
        build = manifest.build and with_plain_python(manifest.build)
        manifest = replace(manifest, run=with_plain_python(manifest.run), build=build)
    if not manifest.run:
        return _merged(manifest, _inferred(language, files))
    entry = _file_named(manifest.run, files)
    if not entry:
        refuse_windows_paths("run", manifest.run, files)
    elif not is_program(files[entry]):
        refuse_other_languages([entry])
    refuse_windows_paths("build", manifest.build or "", files)
    if entry and language_of(entry) and language in (None, language_of(entry)):
        return _merged(manifest, recipe(entry, files))
    if not (entry or manifest.build) and language_of(manifest.run) and " " not in manifest.run:
        raise InvalidError(
            f"bot.toml: run names {shown(manifest.run)}, but the bundle has no such file. "
            "Write its path from the bot's top folder, in the same letter case."
        )
    run = executable(entry, files).run if entry else with_starter(manifest.run, files)
    return replace(manifest, run=run, runtime=manifest.runtime or _runtime(run, manifest, files))


def _language(runtime: str) -> str | None:
    """None where any language might do: no runtime is named, or one of the organiser's is."""
    return runtime.removesuffix("-ml") if runtime in RUNTIMES else None


def _merged(written: Manifest, inferred: Manifest) -> Manifest:
    if written.build and inferred.build:
        raise InvalidError(
            "bot.toml has a build command, but doesn't say how to start what it builds. "
            'Set run, as in run = "./bot".'
        )
    return replace(
        written,
        runtime=written.runtime or inferred.runtime,
        run=inferred.run,
        build=written.build or inferred.build,
    )


def _file_named(command: str, files: Files) -> str | None:
    """The file in the bundle, if the command is nothing but its name."""
    words = words_of(command)
    names = [*words, command.replace("\\", "/")] if len(words) == 1 else [command]
    return next((path for path in map(posixpath.normpath, names) if path in files), None)


def _runtime(run: str, manifest: Manifest, files: Files) -> str:
    if interpreter := _INTERPRETERS.get(run.split()[0]):
        return interpreter
    if not manifest.build and any(program in files for program in programs_of(run)):
        return "executable"
    languages = {language for path in _own_code(files) if (language := language_of(path))}
    if not languages:
        refuse_other_languages(_own_code(files))
    if len(languages) != 1:
        raise InvalidError(
            f"bot.toml names no runtime. Set runtime to one of {', '.join(RUNTIMES)}."
        )
    return languages.pop()


def _inferred(language: str | None, files: Files) -> Manifest:
    if "Cargo.toml" in files and language in (None, "rust"):
        return cargo_project(files)
    if "go.mod" in files and language is None:
        language = "go"
    if language in (None, "node") and (main := _package_main(files)):
        return recipe(main, files)
    own = _own_code(files)
    sources = [path for path in own if language_of(path) and language in (None, language_of(path))]
    if all(path.endswith(_TOOL_FILES) for path in sources):
        sources = []
    if entry := _entry_by_name(sources, files):
        return recipe(entry, files)
    any_program = language in (None, "executable")
    programs = [
        path for path in own if any_program and path not in sources and is_program(files[path])
    ]
    starts = (
        sources if len(sources) == 1 else [one for one in sources if _is_entry_point(one, files)]
    )
    if len(starts) == 1:
        return recipe(starts[0], files)
    # What a .NET or Gradle project has built for its own machine is not a way to run it.
    if not sources and all(path.lower().endswith((".exe", ".dll", "gradlew")) for path in programs):
        refuse_other_languages(own if len(programs) != 1 or "gradlew" in programs else [])
    if entry := _entry_by_name(programs, files):
        return executable(entry, files)
    if len(programs) == 1 and not sources:
        return executable(programs[0], files)
    raise _no_entry(starts or sources or programs, language, files)


def _own_code(files: Files) -> list[str]:
    """The paths that may be the bot's own code, rather than its libraries and its tests."""
    own = [
        path
        for path in sorted(files)
        if _LIBRARY_FOLDERS.isdisjoint(path.split("/")[:-1])
        and not path.startswith(".")
        and not is_test(path)
        and not is_generated(path)
    ]
    return own or sorted(files)


def _entry_by_name(paths: list[str], files: Files) -> str | None:
    """The one file nearest the top that is called bot.*, or failing that main.*, and so on."""
    ranks = {
        path: (path.count("/"), _ENTRY_STEMS.index(stem))
        for path in paths
        if (stem := PurePosixPath(path).stem.lower()) in _ENTRY_STEMS
    }
    # bot.cpp may be only the strategy, and main.cpp the program.
    ranks = {path: rank for path, rank in ranks.items() if _may_start(path, files)}
    first = min(ranks.values(), default=None)
    best = [path for path, rank in ranks.items() if rank == first]
    if not best:
        return None
    if len(best) > 1:
        raise _no_entry(best, None, files)
    # Likewise bot.js, where main.js is the one that speaks the protocol.
    peers = [path for path in ranks if language_of(path) == language_of(best[0])]
    speakers = [path for path in peers if _speaks_protocol(path, files)]
    return speakers[0] if len(speakers) == 1 else best[0]


def _may_start(path: str, files: Files) -> bool:
    compiled = language_of(path) in ("java", "cpp", "go", "rust") and not is_jar(path)
    return not compiled or has_main(path, files)


def _is_entry_point(path: str, files: Files) -> bool:
    if language_of(path) == "python":
        return is_entry(path, files)
    return has_main(path, files) or _speaks_protocol(path, files)


def _speaks_protocol(path: str, files: Files) -> bool:
    return language_of(path) in ("python", "node") and speaks_protocol(files[path].text())


def _package_main(files: Files) -> str | None:
    if "package.json" not in files:
        return None
    try:
        main = posixpath.normpath(json.loads(files["package.json"].text())["main"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return main if main in files and language_of(main) == "node" else None


def _no_entry(candidates: list[str], language: str | None, files: Files) -> InvalidError:
    if candidates:
        return InvalidError(
            f"can't tell which of {_first_few(candidates)} starts the bot. "
            f'Name it in bot.toml, as in run = "{shown(candidates[0])}".'
        )
    wanted = f"file for the runtime {language}" if language else "source file or program"
    problem = f"found no {wanted} in {_first_few(sorted(files))}"
    return InvalidError(f"{problem}. Say in bot.toml how to start it, with lines {_EXAMPLE}.")


def _first_few(paths: list[str]) -> str:
    return ", ".join(map(shown, paths[:5])) + (", …" if len(paths) > 5 else "")
