"""A folder of wheels, which stands in for the package index."""

import zipfile

import pytest


class WheelFolder:
    def __init__(self, path):
        self.path = path
        path.mkdir()

    def add(self, name, version="1.0", *, needs=(), tag="py3-none-any", module=None, code=""):
        about = f"{name}-{version}.dist-info"
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        metadata += [f"Requires-Dist: {each}" for each in needs]
        with zipfile.ZipFile(self.path / f"{name}-{version}-{tag}.whl", "w") as wheel:
            wheel.writestr(f"{module or name}.py", code)
            wheel.writestr(f"{about}/METADATA", "\n".join(metadata) + "\n")
            wheel.writestr(f"{about}/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
            wheel.writestr(f"{about}/RECORD", "")


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    folder = WheelFolder(tmp_path / "index")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder.path))
    return folder
