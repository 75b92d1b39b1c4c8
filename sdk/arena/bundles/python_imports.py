"""What a Python bot imports, as far as reading its files can tell. Only clients ask."""

import ast
import pickletools
import posixpath
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

from arena.bundles.limits import MB
from arena.bundles.shell import words_of
from arena.bundles.tree import File, Files

_ALWAYS_THERE: Final = sys.stdlib_module_names | {"arena", "scopone", "__main__"}
_PICKLES: Final = (".pkl", ".pickle", ".joblib", ".p", ".sav")
_MAIN_TESTS: Final = ("__name__ == '__main__'", "'__main__' == __name__")


@dataclass
class BotImports:
    own: set[str] = field(default_factory=set)
    """The paths of the bot's files that run."""
    required: set[str] = field(default_factory=set)
    """Top-level modules from elsewhere."""
    optional: set[str] = field(default_factory=set)
    """Those that it may do without, such as one imported under `try`."""
    strings: set[str] = field(default_factory=set)
    """The string literals in `own`, among which are the names of the files that it opens."""


def imports_of(run: str, files: Files) -> BotImports:
    """Follows imports from the files that the command names, or else from all of them."""
    modules, found = _modules(files), BotImports()
    words = words_of(run)
    entries = {path for word in words for path in modules.get(_dotted(word), ())}
    entries = entries or {path for path in files if path.endswith(".py")}
    scripts = set() if "arena.stdio" in words else entries
    waiting = list(entries)

    def follow(name: str, importer: str, guarded: bool) -> None:
        parts = name.lstrip(".").split(".")
        if "__init__.py" in files and parts[1:] and f"{parts[1]}.py" in files:
            parts, name = parts[1:], "."  # The top folder is a package, under its own name.
        for end in range(len(parts)):
            waiting.extend(modules.get(".".join(parts[: end + 1]), ()))
        if name.startswith(".") or parts[0] in _ALWAYS_THERE:
            return
        namesakes = modules.get(parts[0])
        if not any(_is_visible(parts[0], path, importer) for path in namesakes or ()):
            (found.optional if guarded or namesakes is not None else found.required).add(parts[0])

    while waiting:
        if (path := waiting.pop()) in found.own or not path.endswith(".py"):
            continue
        found.own.add(path)
        for node, guarded in _nodes(_parse(files[path]), path in scripts):
            for name in _imported_by(node):
                follow(name, path, guarded)
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.strings.add(node.value)
    for path in files:
        if path.endswith(_PICKLES):
            found.optional |= _pickled_modules(files[path]) - _ALWAYS_THERE - modules.keys()
    return found


def _dotted(path: str) -> str:
    return posixpath.normpath(path).removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _modules(files: Files) -> dict[str, list[str]]:
    """Each name that might import a file, whatever is on `sys.path`."""
    modules = defaultdict(list)
    for path in files:
        if path.endswith((".py", ".so", ".pyd")):
            *folders, name = path.split("/")
            parts = [*folders, name.partition(".")[0]]
            parts = folders if parts[-1] == "__init__" else parts
            for start in range(len(parts)):
                modules[".".join(parts[start:])].append(path)
            for depth, folder in enumerate(folders, 1):  # A package needs no __init__.py.
                if (marker := "/".join(folders[:depth]) + "/") not in modules[folder]:
                    modules[folder].append(marker)
    return dict(modules)


def _is_visible(module: str, path: str, importer: str) -> bool:
    """Whether the importer finds it there without any change to `sys.path`."""
    root = f"/{path}".rpartition(f"/{module}")[0]
    return root == "/src" or f"/{importer}".startswith(f"{root}/")


def _parse(file: File) -> ast.AST:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(file.head(MB))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.Module([], [])


def _nodes(tree: ast.AST, is_script: bool) -> Iterator[tuple[ast.AST, bool]]:
    """The nodes that may run, each with whether it is under `try`."""
    waiting = [(tree, False)]
    while waiting:
        node, guarded = waiting.pop()
        yield node, guarded
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.If) and isinstance(node.test, ast.Compare | ast.Name):
            test = ast.unparse(node.test)
            if test == "TYPE_CHECKING" or (test in _MAIN_TESTS and not is_script):
                children = list(node.orelse)
        waiting += [(child, guarded or isinstance(node, ast.Try)) for child in children]


def _imported_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Import(names=names):
            return [each.name for each in names]
        case ast.ImportFrom(module=module, names=names, level=level):
            return [f"{'.' * level}{module or ''}.{each.name}" for each in names]
        case ast.Call(
            func=ast.Name(id="import_module" | "__import__") | ast.Attribute(attr="import_module"),
            args=[ast.Constant(value=str(name)), *_],
        ):
            return [name]
    return []


def _pickled_modules(file: File) -> set[str]:
    """The modules that the start of a pickle names. Nothing in it is run."""
    steps = []
    with suppress(ValueError):  # It is cut short, or has raw arrays between its opcodes.
        for opcode, value, _ in pickletools.genops(file.head(MB // 4)):
            if opcode.name != "MEMOIZE":
                steps.append((opcode.name, value))
    names = [value for name, value in steps if name == "GLOBAL"]
    names += [steps[at][1] for at, (name, _) in enumerate(steps[2:]) if name == "STACK_GLOBAL"]
    return {name.split(" ")[0].split(".")[0] for name in names if isinstance(name, str)}
