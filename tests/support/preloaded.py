"""What the fork server of `forked.py` does once, so that no process forked from it has to."""

import gc
from functools import cache

import typer.main
from sqlalchemy.orm import configure_mappers

import arena_cli.match.match_process  # noqa: F401
import arena_server.server
import arena_server.web.listener  # noqa: F401
from arena_cli.app import app

configure_mappers()
typer.main.get_command = cache(typer.main.get_command)
typer.main.get_command(app)
gc.freeze()  # or a collection would have each child copy every page
