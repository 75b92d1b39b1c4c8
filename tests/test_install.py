"""Both distributions work once installed, with the checkout out of reach."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from arena_cli import main
from arena_cli.local.templates import LANGUAGES
from arena_core.base.version import VERSION
from arena_server.web import manual
from tests.support.paths import ROOT

pytestmark = pytest.mark.timeout(300)

SDK = ROOT / "sdk"
PIP = (sys.executable, "-m", "pip")
PYTHON = "Scripts/python.exe" if os.name == "nt" else "bin/python"
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHONPATH", "GIT_"))}
DEVELOPERS_EXTRAS = {"bench", "dev", "fuzz"}
PLAY_IN_THE_ENVIRONMENT = """
import warnings
from pettingzoo.test import api_test
from scopone.env import ScoponeEnv
warnings.simplefilter("error", UserWarning)
api_test(ScoponeEnv())
"""


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]


def requirements(folder):
    """What a user can install with this distribution, through its extras too."""
    declared = project(folder)
    extras = declared["optional-dependencies"]
    lists = [declared["dependencies"], *(extras[e] for e in extras.keys() - DEVELOPERS_EXTRAS)]
    listed = [Requirement(line) for lines in lists for line in lines]
    return [each for each in listed if not each.marker or each.marker.evaluate()]


def floors(folder):
    for requirement in requirements(folder):
        floor = [bound.version for bound in requirement.specifier if bound.operator == ">="]
        assert floor, f"{requirement} has no floor"
        yield f"{requirement.name}=={floor[0]}"


def run(*command, cwd, status=0, env=None):
    env = ENVIRONMENT | (env or {})
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


class Install:
    """A new environment in `folder`, where its commands run too."""

    def __init__(self, folder):
        self.folder = folder
        self.python = folder / "venv" / PYTHON
        venv.create(folder / "venv", symlinks=os.name != "nt")
        self.site = Path(self.script("import sysconfig; print(sysconfig.get_path('purelib'))"))

    def pip(self, *arguments):
        return run(*PIP, "--python", self.python, *arguments, cwd=self.folder)

    def script(self, source):
        return run(self.python, "-c", source, cwd=self.folder).strip()

    def arena(self, *arguments, **options):
        return run(self.python.with_name("arena"), *arguments, cwd=self.folder, **options)

    def play_the_demo(self):
        report = json.loads(self.arena("demo", "--json"))
        assert report["tournament"]["state"] == "finished"
        assert len(report["standings"]) >= 6
        assert (self.folder / "arena-demo" / "demo.jsonl").stat().st_size > 0


def wheel(folder, source=ROOT):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, source, cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the working tree, so that what is not yet committed is tested too."""
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT)
    repository = folder / "repository"
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    run("git", "init", cwd=repository)
    run("git", "add", ".", cwd=repository)
    run("git", *author, "commit", "--no-gpg-sign", "-m", "Snapshot", cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module")
def sdk(tmp_path_factory):
    install = Install(tmp_path_factory.mktemp("sdk"))
    source = f"{git_url(install.folder)}#subdirectory=sdk"
    install.pip("install", "--constraint", ROOT / "constraints.txt", source)
    return install


def test_the_whole_arena_repeats_the_requirements_of_the_sdk():
    whole, small = project(ROOT), project(SDK)
    assert set(small["dependencies"]) <= set(whole["dependencies"])
    assert small["optional-dependencies"].items() <= whole["optional-dependencies"].items()
    for key in "requires-python", "scripts", "license":
        assert small[key] == whole[key]


def test_version_names_the_distribution(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"scopone-arena {VERSION}\n"


@pytest.mark.install
@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_runs_once_installed(source, tmp_path):
    install = Install(tmp_path)
    install.pip("install", "--no-deps", source(tmp_path))
    # It borrows this environment's libraries. Python doesn't read the .pth files of a folder added
    # this way, and so misses the checkout.
    (install.site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    seen = install.script("import sys; print(*sys.path, sep='\\n')").splitlines()
    assert not {str(ROOT / part) for part in ("engine", "sdk", "server")} & set(seen)

    install.play_the_demo()


@pytest.mark.install
def test_the_sdk_is_small_and_brings_no_server(sdk):
    names = {each["name"].lower() for each in json.loads(sdk.pip("list", "--format=json"))}
    assert "scopone-arena-sdk" in names
    assert not names & {"docker", "scipy", "sqlalchemy", "starlette"}
    assert not (sdk.site / "arena_server").exists()
    assert sum(path.stat().st_size for path in sdk.site.rglob("*")) < 150e6
    assert sdk.arena("--version") == f"scopone-arena-sdk {VERSION}\n"


@pytest.mark.install
def test_the_sdk_starts_checks_and_plays_a_bot(sdk):
    for language in LANGUAGES:
        sdk.arena("init", f"in-{language}", "--language", language)
        assert any((sdk.folder / f"in-{language}").iterdir())
    sdk.arena("check", "in-python")
    sdk.arena("match", "in-python", "house/greedy", "--boards=2", "--log=match.jsonl")
    sdk.arena("verify", "match.jsonl")
    sdk.arena("replay", "match.jsonl", "--match=1", "--html", "match.html")
    assert "<script" in (sdk.folder / "match.html").read_text("utf-8")


@pytest.mark.install
def test_the_sdk_runs_and_verifies_a_tournament_on_a_server(sdk, start_server):
    env = start_server().env
    assert "is serving" in sdk.arena("health", env=env)
    assert json.loads(sdk.arena("runtime", "list", "--json", env=env)) is not None
    sdk.arena("tournament", "create", "cup", "--boards=1", env=env)
    sdk.arena("tournament", "enter", "cup", "house/greedy", "house/random", env=env)
    sdk.arena("tournament", "start", "cup", "--wait", env=env)
    sdk.arena("logs", "cup", "-o", "cup.jsonl", env=env)
    sdk.arena("verify", "cup.jsonl")
    assert "is part of the server" in sdk.arena("health", "--docker", env=env, status=1)


@pytest.mark.install
def test_the_sdk_says_what_to_install_for_what_it_lacks(sdk):
    assert "Not installed" in sdk.arena("--help")
    for command in "serve --port 1", "demo --help", "runtime build python":
        assert "install scopone-arena " in sdk.arena(*command.split(), status=1)
    refusal = sdk.arena("match", "house/search", "house/greedy", status=1)
    assert "pip install 'scopone-arena-sdk[fast]'" in refusal


@pytest.mark.install
def test_the_sdks_wheel_is_the_same_when_built_through_an_sdist(tmp_path):
    def contents(path):
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist() if "RECORD" not in name}

    direct = contents(wheel(tmp_path, SDK))
    run(sys.executable, "-m", "build", "--outdir", "built", SDK, cwd=tmp_path)
    assert contents(next(tmp_path.glob("built/*.whl"))) == direct
    assert "scopone/py.typed" in direct


@pytest.mark.install
@pytest.mark.timeout(600)
def test_both_distributions_play_with_every_dependency_at_its_floor(tmp_path):
    install = Install(tmp_path)
    install.pip("install", "--no-compile", f"{SDK}[env,fast]", *floors(SDK))
    install.arena("match", "house/search", "house/greedy", "--boards=1", "--log=match.jsonl")
    install.arena("verify", "match.jsonl")
    install.script(PLAY_IN_THE_ENVIRONMENT)

    install.pip("uninstall", "--yes", "scopone-arena-sdk")
    extras = project(ROOT)["optional-dependencies"].keys() - DEVELOPERS_EXTRAS
    install.pip("install", "--no-compile", f"{ROOT}[{','.join(extras)}]", *floors(ROOT))
    install.play_the_demo()
    listing = "from arena_server.web import manual; print(*manual.files())"
    assert set(install.script(listing).split()) == manual.files().keys()
    install.script("import docker, psycopg, arena_server.worker.activities")
