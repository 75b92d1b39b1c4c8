import pytest

from arena.bundles.python_imports import imports_of
from arena.bundles.requirements import declared, used
from arena.bundles.tree import File

RUN = "python -m arena.stdio bot.py"
FROZEN = "NumPy==1.26.4\nTorch==2.1\nscikit_learn\npython-Levenshtein\ntqdm\nscopone-arena-sdk\n"


def as_files(contents):
    return {
        path: File.holding(text if isinstance(text, bytes) else text.encode())
        for path, text in contents.items()
    }


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (
            {"requirements.txt": "a==1  # why\r\n\r\nB_c[x]>=2\r\n".encode("utf-16")},
            "a==1 b-c[x]>=2",
        ),
        ({"Requirements.TXT": "-e .\n--pre\nnot a line\na==1 \\\n  --hash=sha256:00"}, "a==1"),
        ({"requirements.txt": "-r r/a.txt", "r/a.txt": "a\n-r ../requirements.txt"}, "a"),
        ({"requirements.txt": "a; os_name == 'nt'\nb; os_name == 'posix'"}, "b"),
        ({"requirements.txt": "a @ file:///croot/a_1700/work"}, "a"),
        ({"pyproject.toml": "[project]\ndependencies = ['a<2']", "requirements.txt": "b"}, "a<2 b"),
        (
            {"pyproject.toml": "[tool.poetry.dependencies]\npython='^3'\na='^0.4.1'\nb='*'"},
            "a==0.4.*,>=0.4.1 b",
        ),
        ({"pyproject.toml": "[project"}, ""),
        ({"pyproject.toml": "project = 3"}, ""),
    ],
)
def test_requirements_are_read_as_people_write_them(contents, expected):
    found = declared(as_files(contents), {"os_name": "posix"})
    assert [str(each) for each in found] == expected.split()


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ({"bot.py": "import json, numpy, scopone"}, ""),
        ({"bot.py": "if __name__ == '__main__':\n    import torch"}, ""),
        ({"bot.py": "import tqdm", "tqdm/__init__.py": ""}, ""),
        ({"bot.py": "try:\n    import ujson\nexcept ImportError:\n    pass"}, ""),
        ({"bot.py": "from ai import net", "ai/net.py": "def f():\n    import torch.nn"}, "torch"),
        ({"bot.py": "from . import net", "net.py": "from sklearn import svm"}, "scikit-learn"),
        ({"bot.py": "import importlib\nimportlib.import_module('tqdm')"}, "tqdm"),
        ({"bot.py": "try:\n    import torch\nfinally:\n    pass\nimport tqdm"}, "tqdm torch"),
        ({"bot.py": "import Levenshtein"}, "scikit-learn python-levenshtein"),
        (
            {"bot.py": "", "m.pkl": b"\x80\x04\x8c\x0bsklearn.svm\x94\x8c\x01S\x94\x93."},
            "scikit-learn",
        ),
    ],
)
def test_only_what_the_bot_may_import_is_fetched(contents, expected):
    files = as_files({"requirements.txt": FROZEN, "train.py": "import torch, tqdm", **contents})
    chosen = used(declared(files), imports_of(RUN, files), files, ["numpy"])
    assert [each.name for each in chosen] == expected.split()
