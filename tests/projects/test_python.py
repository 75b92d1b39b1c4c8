import subprocess
import sys

import pytest

from tests.projects.everywhere import Project, each_of

pytestmark = pytest.mark.toolchain

LOOP = """
import json, sys
print('{"ready": {}}', flush=True)
for line in sys.stdin:
    if turn := json.loads(line).get("turn"):
        move = turn["view"]["legal"][LAST]
        print(json.dumps({"reply": {"id": turn["id"], **move}}), flush=True)
"""
TRAINED = """
import pathlib, pickle, sys

class Policy:
    def pick(self, moves):
        return moves[-1]

def play(view):
    assert sys.argv[1:] in ([], ["--depth", "2"])
    return pickle.loads(pathlib.Path("policy.pickle").read_bytes()).pick(view.legal)

if __name__ == "__main__":
    pathlib.Path("policy.pickle").write_bytes(pickle.dumps(Policy()))
"""


def train(folder):
    subprocess.run([sys.executable, "bot.py"], cwd=folder, check=True)


@each_of(
    Project("its-own-pickle-beside-it", {"bot.py": TRAINED}, finish=train),
    Project("speaks-stdio", {"bot.py": f"from taste import LAST{LOOP}", "taste.py": "LAST = -1"}),
    Project(
        "only-a-package",
        {
            "asso/__init__.py": "from .agent import play",
            "asso/agent.py": "from .rules.pick import pick\ndef play(view): return pick(view)",
            "asso/rules/__init__.py": "",
            "asso/rules/pick.py": "from asso.taste import LAST\npick = lambda v: v.legal[LAST]",
            "asso/taste.py": "LAST = -1",
        },
    ),
    Project(
        "src-layout-and-py-launcher",
        {
            "bot.toml": 'run = "py -3.12 src/asso/main.py --quiet"',
            "src/asso/__init__.py": "",
            "src/asso/main.py": f"from .taste import LAST{LOOP}",
            "src/asso/taste.py": "from shared import LAST",
            "src/shared/__init__.py": "LAST = -1",
        },
    ),
)
def test_a_python_project_plays_under_every_command(everywhere, project):
    everywhere(project)
