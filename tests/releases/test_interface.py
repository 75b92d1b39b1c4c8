"""The check in `make lint` passes additions, and names each kind of incompatible change."""

import importlib
import sys
from inspect import Parameter, Signature
from typing import Annotated, Literal

import pytest
import typer
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from typer.main import get_command

from tools.interface import commands, description, python_api, server

SOURCE = """
import enum
from dataclasses import dataclass
from os.path import join
from sample.other import helper

LIMIT = 3

def play(seat, card=None, *rest, fast=False): ...

async def wait(): ...

class Suit(enum.Enum):
    CUPS = "c"
    COINS = "d"

@dataclass
class Score:
    points: int
    sweeps: int = 0

class Refused(ValueError): ...

class Table:
    def __init__(self, name):
        self.name = name
    def __len__(self): ...
    def deal(self, seed): ...
    @property
    def size(self): ...
"""
OTHER = "def helper(): ...\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes `sample` a package of the given modules, in place of what it was."""

    def forget():
        for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
            del sys.modules[name]

    def install(**modules):
        forget()
        package = tmp_path / str(len(list(tmp_path.iterdir()))) / "sample"
        package.mkdir(parents=True)
        for name, source in {"__init__": "", **modules}.items():
            (package / f"{name}.py").write_text(source)
        monkeypatch.syspath_prepend(package.parent)
        importlib.invalidate_caches()

    yield install
    forget()


def python_breaks(install, **modules):
    install(game=SOURCE, other=OTHER)
    text = description.as_text({"python": python_api.describe(["sample"])})
    install(**modules)
    return list(python_api.breaks(description.from_text(text)["python"]))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("LIMIT = 3", "", "LIMIT was removed"),
        ("def play", "def _play", "play was removed"),
        ("from sample.other import helper", "", "helper was removed"),
        ("LIMIT = 3", "LIMIT = helper = 3", "helper is no longer sample.other:helper"),
        ("class Table", "class Board", "Table was removed"),
        ("def deal", "def shuffle", "Table.deal was removed"),
        ("def __len__", "def length", "Table.__len__ was removed"),
        ("self.name =", "self._name =", "Table.name was removed"),
        ("    @property\n", "", "Table.size changed from `value` to `def (self)`"),
        ("self, name)", "self, name, size)", "Table now requires `size`"),
        ('COINS = "d"', "", "Suit.COINS was removed"),
        ('"d"', '"o"', "Suit.COINS changed from `enum 'd'` to `enum 'o'`"),
        ("points: int", "", "Score.points was removed"),
        ("sweeps: int = 0", "sweeps: int", "Score now requires `sweeps`"),
        ("(ValueError)", "(Exception)", "Refused no longer extends builtins:ValueError"),
        ("async def", "def", "wait changed from `async ()` to `def ()`"),
        ("(seat,", "(place,", "play lost its parameter `seat`"),
        ("(seat,", "(seat, /,", "play no longer takes `seat` by name"),
        ("card=None, *rest", "*rest, card=None", "play no longer takes `card` as argument 2"),
        ("*rest", "*", "play no longer takes *args"),
        ("*rest", "extra=1, *rest", "play now takes `extra` before *args"),
        ("fast=False", "fast=True", "play changed the default of `fast` from False to True"),
    ],
)
def test_an_incompatible_change_to_python_is_named(install, old, new, expected):
    assert f"sample.game:{expected}" in python_breaks(
        install, game=SOURCE.replace(old, new), other=OTHER
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LIMIT = 3", "LIMIT = MORE = 4"),
        ("from os.path import join", ""),
        ("fast=False", "quiet=False, fast=False"),
        ("self, seed)", "self, seed=1, hands=4)"),
        ("sweeps: int = 0", "sweeps: int = 0\n    cards: int = 0"),
    ],
)
def test_a_compatible_change_to_python_passes(install, old, new):
    assert python_breaks(install, game=SOURCE.replace(old, new), other=OTHER) == []


def test_a_name_may_move_while_its_old_module_still_has_it(install):
    assert python_breaks(install, game="from sample.new import *", new=SOURCE, other=OTHER) == []


def test_a_removed_module_is_named_once(install):
    assert python_breaks(install, other=OTHER) == ["sample.game was removed"]


def command_line(name="add", **changes):
    """`arena team add`, with parameters given as (annotation, default)."""
    parameters = {
        "team": (str, Parameter.empty),
        "size": (Annotated[int, typer.Option("--size", "-s", envvar="SIZE")], 1),
        "kind": (Literal["a", "b"], "a"),
        "quiet": (Annotated[bool, typer.Option("--quiet")], False),
    } | changes

    def add(): ...

    add.__annotations__ = {key: each[0] for key, each in parameters.items() if each}
    add.__signature__ = Signature(
        Parameter(key, Parameter.KEYWORD_ONLY, annotation=each[0], default=each[1])
        for key, each in parameters.items()
        if each
    )
    app, team = typer.Typer(), typer.Typer()
    team.command(name)(add)
    app.add_typer(team, name="team")
    return commands.describe(get_command(app), "arena")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"name": "create"}, "` was removed"),
        ({"team": None}, " <argument 1>` was removed"),
        ({"quiet": None}, " --quiet` was removed"),
        ({"size": (Annotated[int, typer.Option(envvar="SIZE")], 1)}, " -s` was removed"),
        ({"size": (Annotated[int, typer.Option("--size", "-s")], 1)}, " --size` changed"),
        ({"quiet": (str, "")}, " --quiet` changed"),
        ({"kind": (Literal["a"], "a")}, " --kind` changed"),
        ({"kind": (Annotated[str, typer.Option()], Parameter.empty)}, " --kind` changed"),
        ({"city": (str, Parameter.empty)}, " <argument 2>` is new and required"),
    ],
)
def test_an_incompatible_change_to_a_command_is_named(changes, expected):
    first, *_ = commands.breaks(command_line(), command_line(**changes))
    assert first.startswith(f"`arena team add{expected}")


def test_a_command_may_accept_more():
    wider = command_line(city=(str, ""), kind=(str, "a"))
    assert list(commands.breaks(command_line(), wider)) == []


def test_addresses_are_the_routes_and_each_static_file(tmp_path):
    (tmp_path / "site.css").touch()
    routes = [Route("/bots/{name}", lambda _: None), Mount("/s", StaticFiles(directory=tmp_path))]
    assert set(server.addresses(routes)) == {"GET /bots/{}", "GET /s/site.css"}


@pytest.mark.parametrize("kind", ["route", "variable", "workflow", "activity", "table"])
def test_a_removed_name_is_reported_with_its_releases(tmp_path, kind):
    for release, names in {"1.0": ["old"], "1.1": ["old", "kept"], "1.2": ["kept"]}.items():
        (tmp_path / release).mkdir()
        description.save({kind: dict.fromkeys(names, "")}, tmp_path / release)
    assert description.broken_promises(tmp_path, {kind: {"kept": "", "new": ""}}) == [
        f"{kind} old was removed (released in 1.0, 1.1)"
    ]
