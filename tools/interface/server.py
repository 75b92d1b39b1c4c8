"""The server's addresses, and the names that its database and Temporal's history hold."""

import inspect
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest.mock import MagicMock, patch

from sqlalchemy import Table
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from arena_server.web import app as web
from tools.interface.python_api import modules_of


def site_routes() -> list[BaseRoute]:
    """The routes that the site is built with. No database is opened."""
    with patch.object(web, "Starlette") as starlette:
        web.build_app(MagicMock())
    return list(starlette.call_args.kwargs["routes"])


def addresses(routes: Iterable[BaseRoute]) -> Iterator[str]:
    for route in routes:
        if isinstance(route, Route):
            # A placeholder's name is no part of the address.
            path = re.sub(r"\{\w+", "{", route.path)
            yield from (f"{method} {path}" for method in (route.methods or set()) - {"HEAD"})
        elif isinstance(route, Mount) and isinstance(route.app, StaticFiles):
            for folder in map(Path, route.app.all_directories):
                for file in filter(Path.is_file, folder.rglob("*")):
                    yield f"GET {route.path}/{file.relative_to(folder).as_posix()}"
        else:
            raise TypeError(f"can't list the addresses of {route!r}")


def stored_names() -> dict[str, set[str]]:
    # Alembic's scripts can only be imported by Alembic.
    modules = modules_of("arena_server", skip="migrations")
    values = [v for module in modules for v in vars(module).values()]
    values += [v for each in values if inspect.isclass(each) for v in vars(each).values()]
    return {
        "workflow": _temporal_names(values, "__temporal_workflow_definition"),
        "activity": _temporal_names(values, "__temporal_activity_definition"),
        "table": {value.name for value in values if isinstance(value, Table)},
    }


def _temporal_names(values: Iterable[object], marker: str) -> set[str]:
    definitions = (inspect.getattr_static(value, marker, None) for value in values)
    return {definition.name for definition in definitions if definition is not None}
