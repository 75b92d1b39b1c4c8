import io
import tarfile

import pytest

from arena.bundles.packing import BundleLimits, pack
from arena.bundles.wheels import with_wheels, without_wheels
from arena.values import Runtime
from arena_cli.local.prepared_bot import prepare
from tests.projects.everywhere import Project
from tests.support.uploads import FIRST, Uploader

pytestmark = pytest.mark.toolchain

ARM = Runtime(
    name="python",
    architecture="linux/arm64",
    versions=("Python 3.19.2", "glibc 2.36"),
    packages=("numpy 2.5.0", "scopone-arena 0.2.0", "libgomp1"),
    memory_mb=None,
    processes=None,
    scratch_mb=None,
)


@pytest.fixture
def for_arm(tmp_path):
    """Gives the names of the wheels that a project is uploaded with, and what was noted."""

    def run(files):
        folder, bundle, notes = Project("", files).write(tmp_path / "bot"), tmp_path / "b.tgz", []
        plain = pack(folder, bundle)
        packed = with_wheels(bundle, plain, [ARM], BundleLimits(), notes.append)
        assert without_wheels(packed.manifest) == plain.manifest
        assert pack(bundle, tmp_path / "again.tgz").sha256 == packed.sha256
        with tarfile.open(bundle) as archive:
            names = [name.rpartition("/")[2] for name in archive.getnames()]
        return [name for name in names if name.endswith(".whl")], "\n".join(notes)

    return run


def test_wheels_fit_the_runtime_and_leave_out_what_it_has(for_arm, wheels):
    needs = ["numpy>=2", "new; python_version >= '3.19'", "intel; platform_machine == 'x86_64'"]
    wheels.add("odds", "1.0", tag="cp319-cp319-manylinux_2_28_aarch64", needs=needs)
    wheels.add("odds", "2.0", tag="cp319-cp319-manylinux_2_28_x86_64")
    wheels.add("odds", "3.0", tag="cp319-cp319-manylinux_2_39_aarch64")
    wheels.add("odds", "4.0", needs=["numpy<2"])
    wheels.add("new")
    names, notes = for_arm(
        {
            "bot.py": f"import numpy, odds\n{FIRST}",
            "bot.toml": 'build = "true"',
            "requirements.txt": "odds\nnumpy==1.26.4\npywin32==306",
        }
    )
    assert names == ["new-1.0-py3-none-any.whl", "odds-1.0-cp319-cp319-manylinux_2_28_aarch64.whl"]
    assert "numpy 2.5.0 is used in place of numpy==1.26.4" in notes
    assert "doesn't import them: pywin32" in notes


def test_a_package_with_no_fitting_wheel_is_named_and_the_rest_are_taken(for_arm, wheels):
    wheels.add("odds")
    wheels.add("windy", tag="py3-none-win_amd64")
    names, notes = for_arm(
        {"bot.py": f"import odds, windy\n{FIRST}", "requirements.txt": "odds\nwindy"}
    )
    assert names == ["odds-1.0-py3-none-any.whl"]
    assert "windy is left out: pip got no wheel that fits Python 3.19.2 on Linux aarch64" in notes


def test_an_unused_requirements_file_changes_nothing(for_arm, wheels):
    names, notes = for_arm({"bot.py": FIRST, "requirements.txt": "nowhere==9\n???"})
    assert not names and "Fetching" not in notes


def test_a_bot_with_packages_plays_under_every_command(everywhere, wheels, arena):
    wheels.add("py_odds", module="odds", needs=["tally"], code="from tally import LAST")
    wheels.add("tally", code="LAST = -1")
    files = {
        "bot.py": "import odds\ndef play(view): return view.legal[odds.LAST]",
        "train.py": "import nowhere",
        "pyproject.toml": '[project]\ndependencies = ["py-odds>=1", "nowhere"]',
    }
    everywhere(Project("packages", files))

    arena("bot", "download", "hosted", "-o", "uploaded.tar.gz")
    said = []
    downloaded = prepare("uploaded.tar.gz", said.append)
    assert (downloaded.run, said) == ("python -m arena.stdio bot.py", [])
    assert downloaded.variables == prepare("packages").variables != ()


def test_an_upload_without_its_wheels_is_told_to_use_submit(process_server, tmp_path):
    files = {"bot.py": f"import odds\n{FIRST}", "requirements.txt": "odds"}
    pack(Project("", files).write(tmp_path / "bot"), tmp_path / "b.tgz")
    client, archive = Uploader(process_server).client, io.BytesIO((tmp_path / "b.tgz").read_bytes())
    version, _ = client.upload(archive, name="bot", file_name="b.tgz")
    *_, last = client.watch_version(str(version))
    assert "module odds" in last.detail and "`arena submit`" in last.detail
