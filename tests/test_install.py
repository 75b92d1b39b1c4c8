"""The demo runs from an installed copy, with the checkout out of reach."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.paths import ROOT

pytestmark = [pytest.mark.install, pytest.mark.timeout(300)]

CHECKOUT = ROOT
PYTHON = "Scripts/python.exe" if os.name == "nt" else "bin/python"
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHONPATH", "GIT_"))}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    pip = (sys.executable, "-m", "pip")
    run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT, cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the working tree, so that what is not yet committed is tested too."""
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=CHECKOUT)
    repository = folder / "repository"
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, repository / name)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    run("git", "init", cwd=repository)
    run("git", "add", ".", cwd=repository)
    run("git", *author, "commit", "--no-gpg-sign", "-m", "Snapshot", cwd=repository)
    return f"git+{repository.as_uri()}"


def install(source, folder):
    """A new environment that borrows this one's libraries, so that only the arena is installed."""
    venv.create(folder, symlinks=os.name != "nt")
    python = folder / PYTHON
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--no-deps", source, cwd=folder)
    # Python doesn't read the .pth files of a folder added this way, and so misses the checkout.
    site = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=folder)
    Path(site.strip(), "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return python


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_runs_once_installed(source, tmp_path):
    python = install(source(tmp_path), tmp_path / "venv")
    seen = run(python, "-c", "import sys; print(*sys.path, sep='\\n')", cwd=tmp_path).splitlines()
    assert not {str(CHECKOUT / part) for part in ("engine", "sdk", "server")} & set(seen)

    report = json.loads(run(python.with_name("arena"), "demo", "--json", cwd=tmp_path))

    assert report["tournament"]["state"] == "finished"
    assert len(report["standings"]) >= 6
    assert (tmp_path / "arena-demo" / "demo.jsonl").stat().st_size > 0
