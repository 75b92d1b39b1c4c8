"""Builds Java with `javac`, in any layout. Maven and Gradle themselves would need a network."""

import posixpath
import re
import shlex
from pathlib import PurePosixPath

from arena.bundles.languages import MAINS, is_jar, language_of, sources_beside
from arena.bundles.manifest import Manifest
from arena.bundles.shell import argument, arguments
from arena.bundles.tree import Files, shown
from arena.errors import InvalidError

_PACKAGE = re.compile(r"^[ \t]*package\s+([\w.]+)\s*;", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*import +([a-z][a-z0-9_.]*)\.[A-Z*]", re.MULTILINE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CLASS = re.compile(r"^(?:\w+ ){0,3}(?:class|record|enum|interface) +([\w$]+)", re.MULTILINE)
_RESOURCES = re.compile(r"(?:^|(?:.*/)?main/)resources(?=/)")
_JDK_PACKAGES = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml.", "org.ietf.")
_HOW_TO_COPY_JARS = {
    "pom.xml": "Run `mvn dependency:copy-dependencies -DoutputDirectory=lib`",
    "build.gradle": "Copy the jars of Gradle's runtimeClasspath into lib/",
    "build.gradle.kts": "Copy the jars of Gradle's runtimeClasspath into lib/",
}
# One CPU and 512 MB: no collector threads, and room beside the heap for the JVM itself.
_JAVA = "java -XX:+UseSerialGC -XX:MaxRAMPercentage=60 -XX:-UsePerfData -Xss8m"


def java_project(entry: str, files: Files) -> Manifest:
    if is_jar(entry):
        return Manifest("java", f"{_JAVA} -jar {argument(entry)}")
    text = files[entry].text()
    main = MAINS["java"].search(text)
    classes = _CLASS.findall(text[: main.start()] if main else "")
    name = classes[-1] if classes else PurePosixPath(entry).stem
    if package := _PACKAGE.search(text):
        name = f"{package[1]}.{name}"
    jars = [path for path in sorted(files) if is_jar(path) and not path.endswith("-wrapper.jar")]
    # A Java class with a main of its own may still be one that the bot uses.
    sources = [
        path
        for path in sources_beside(entry, files)
        if not is_jar(path) and posixpath.basename(path) != "module-info.java"
    ]
    if not jars:
        _check_no_library_is_needed(sources, files)
    compile_path = shlex.quote(":".join(["classes", *jars]))
    run_path = shlex.quote(":".join(["classes", *_resource_folders(entry, name, files), *jars]))
    build = f"javac -encoding UTF-8 -cp {compile_path} -d classes {arguments(sources)}"
    return Manifest("java", f"{_JAVA} -cp {run_path} {shlex.quote(name)}", build)


def _resource_folders(entry: str, main_class: str, files: Files) -> list[str]:
    """Those of Maven and Gradle; and the sources' own, from which an IDE copies resources."""
    folders = sorted({found[0] for path in files if (found := _RESOURCES.match(path))})
    root = "".join(f"{part}/" for part in entry.split("/")[: -1 - main_class.count(".")])
    if any(path.startswith(root) and language_of(path) != "java" for path in files):
        folders.append(root.rstrip("/") or ".")
    return folders


def _check_no_library_is_needed(sources: list[str], files: Files) -> None:
    names = {posixpath.basename(path) for path in files}
    cure = next((cure for name, cure in _HOW_TO_COPY_JARS.items() if name in names), None)
    if not cure:
        return
    own, importers = set[str](), dict[str, str]()
    for path in sources:
        text = files[path].text()
        own.update(_PACKAGE.findall(text))
        importers |= dict.fromkeys(_IMPORT.findall(_COMMENT.sub("", text)), path)
    for package, path in importers.items():
        if own.isdisjoint((package, package.rpartition(".")[0])) and not (
            f"{package}.".startswith(_JDK_PACKAGES)
        ):
            raise InvalidError(
                f"{shown(path)} imports {shown(package)}, but a bot is built with no network, "
                f"and the bundle has no jar. {cure}, and if .gitignore names jars, add "
                'include = ["lib/"] to bot.toml.'
            )
