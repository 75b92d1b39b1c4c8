"""The demo, cut short. tests/test_install.py plays it at its full length."""

import json
import os
import signal
import subprocess
import sys

from arena_server.demo import DEMO_BOTS
from tests.support.server import wait_until

RESIZED = """
import sys
import arena_cli
from arena_server import demo
demo.DEMO_BOTS, demo._ROUNDS, demo._BOARDS = demo.DEMO_BOTS[:{bots}], {rounds}, {boards}
sys.exit(arena_cli.main())
"""


def start_demo(folder, *flags, bots=2, rounds=1, boards=20):
    """In a process group of its own, which shows whether anything is left running."""
    program = RESIZED.format(bots=bots, rounds=rounds, boards=boards)
    return subprocess.Popen(
        [sys.executable, "-c", program, "demo", *flags],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def living(demo):
    """How many of its processes there are, itself included."""
    table = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True).splitlines()
    states = [state for group, state in map(str.split, table) if int(group) == demo.pid]
    return sum(not state.startswith("Z") for state in states)


def assert_nothing_is_left(demo):
    wait_until(lambda: not living(demo), timeout_s=5, what="the demo's processes to end")


def test_the_demo_cleans_up_when_terminated_and_then_runs_in_the_same_folder(cli, tmp_path):
    with start_demo(tmp_path) as demo:
        next(line for line in demo.stdout if "is running" in line)
        demo.terminate()
        assert (demo.wait(), demo.stderr.read().strip()) == (130, "")
    assert_nothing_is_left(demo)

    with start_demo(tmp_path, "--json", bots=len(DEMO_BOTS), rounds=2, boards=1) as demo:
        out, err = demo.communicate()
    assert demo.returncode == 0, err
    assert_nothing_is_left(demo)
    report = json.loads(out)
    assert report["tournament"]["name"] == "demo-2"
    assert len(report["standings"]) == len(report["ratings"]) == 6
    assert not any(line["faults"] for line in report["standings"])
    assert cli.json("verify", report["log"])["matches"] == report["tournament"]["matches_planned"]


def test_ctrl_c_ends_the_demo_and_its_processes_quietly(tmp_path):
    with start_demo(tmp_path) as demo:
        wait_until(lambda: living(demo) > 1, what="the demo's server")
        os.killpg(demo.pid, signal.SIGINT)
        assert (demo.wait(), demo.stderr.read().strip()) == (130, "")
    assert_nothing_is_left(demo)


def test_the_demo_keeps_out_of_a_real_arenas_folder(cli, server):
    outcome = cli.run("demo", "--data", server.data)
    assert outcome.status == 1 and "holds a real arena" in outcome.err
