"""The manual's table of who may do what, and the calls and routes that it must cover."""

import re
from pathlib import Path

from arena_server.web.app import ROUTES

MANUAL = "docs/organiser/access.md"
ROLES = ("nobody", "team", "assistant", "organiser", "worker")
ANYONE = set(ROLES)

_HEADING = "| To | No token | Team | Assistant | Organiser | Worker | Calls and routes |"
_ADMITS = {"yes": True, "own": True, "no": False}


def _table():
    text = (Path(__file__).parents[2] / MANUAL).read_text(encoding="utf-8")
    rows = text[text.index(_HEADING) :].partition("\n\n")[0].splitlines()[2:]
    allowed = {}
    for row in rows:
        _, *cells, listed = (cell.strip() for cell in row.strip("|").split("|"))
        roles = {role for role, cell in zip(ROLES, cells, strict=True) if _ADMITS[cell]}
        stem = ""
        for name in re.findall("`(.*?)`", listed):
            stem = stem if name.startswith("…") else name
            full = name.replace("…", stem)
            assert full not in allowed, f"{MANUAL} lists {full} twice."
            allowed[full] = roles
    return allowed


ALLOWED = _table()
"""By the name of a call, the path of a GET route, or "POST" and a path."""

SITE_ROUTES = ["/static/{path}"] + [
    route.path if method == "GET" else f"{method} {route.path}"
    for routes in ROUTES
    for route in routes.bound_to(None)
    for method in sorted(route.methods - {"HEAD"})
]

PUBLIC_PAGES = [
    route.replace(":path}", "}")
    for route in SITE_ROUTES[1:]
    if route.startswith("/") and "nobody" in ALLOWED.get(route, ())
]
"""The GET routes that need no sign-in, ready for `str.format`."""
