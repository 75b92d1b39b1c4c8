"""The replay as one file, made from the templates, styles and modules that the site uses too."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena_core.viewer.data import Reviews, replay_data

_VIEWER = Path(__file__).parent
_TABLE = _VIEWER / "static" / "table"

# The only forms of import and export that the table's files use.
_CSS_IMPORT = re.compile(r'^@import "(.+)";$', re.MULTILINE)
_IMPORT = re.compile(r'^import (\{[^}]+\}) from "\./(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:function|const) (\w+))", re.MULTILINE)


def standalone_html(match_line: dict[str, Any], reviews: Reviews | None = None) -> str:
    """A page that opens from disk, and that may run or load nothing but what it holds."""
    templates = Environment(
        loader=FileSystemLoader(_VIEWER / "templates"), autoescape=True, undefined=StrictUndefined
    )
    style = _stylesheet(_VIEWER / "static" / "theme.css") + _stylesheet(_TABLE / "standalone.css")
    script = "\n".join(["const modules = {};", *_linked("main.js", {}).values()])
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return templates.get_template("table/standalone.html").render(
        match=replay_data(match_line, reviews),
        reviewed=bool(reviews),
        style=style,
        script=script,
        policy=policy,
    )


def _stylesheet(path: Path) -> str:
    text = path.read_text(encoding="utf-8")
    return _CSS_IMPORT.sub(lambda found: _stylesheet(path.parent / found[1]), text)


def _linked(name: str, done: dict[str, str]) -> dict[str, str]:
    """Adds a module to `done`, after those that it imports, in a scope of its own.

    A page opened from disk may not import anything, not even from its own folder.
    """
    if name not in done:
        source = (_TABLE / name).read_text(encoding="utf-8")
        for _, imported in _IMPORT.findall(source):
            _linked(imported, done)
        exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', source))
        done[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();'
    return done


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
