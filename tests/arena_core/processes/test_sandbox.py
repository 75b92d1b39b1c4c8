import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from arena.bundles.packing import pack
from arena_core.base.limits import Limits
from arena_core.processes.interface import BuildError, Program
from arena_core.processes.sandbox import ProcessSandbox
from arena_core.referee.seat import HostError
from tests.support.paths import ROOT
from tests.support.server import wait_until

# Prints the ids of itself, a child, and an orphan that has left the process group.
PROCESS_TREE = "sleep 100 & a=$!; b=$(setsid sleep 100 >/dev/null 2>&1 & echo $!); echo $$ $a $b"
SERVER = """
import asyncio, sys
from pathlib import Path
from tests.arena_core.processes.test_sandbox import *

async def main():
    folder = Path(sys.argv[1])
    _, sink = await start(ProcessSandbox(folder / "box", Limits()), program(folder, sys.argv[2]))
    print(await sink.line(), flush=True)
    await sink.over.wait()

asyncio.run(main())
"""


class RecordingSink:
    def __init__(self):
        self.out = asyncio.StreamReader()
        self.err = b""
        self.over = asyncio.Event()

    def stdout(self, data):
        self.out.feed_data(data)

    def stderr(self, data):
        self.err += data

    def ended(self):
        self.out.feed_eof()
        self.over.set()

    async def line(self):
        return (await self.out.readline()).decode().strip()


def program(folder, run, build=""):
    source = folder / "source"
    source.mkdir(exist_ok=True)
    (source / "data.txt").write_text("packed\n")
    (source / "bot.toml").write_text(
        f'runtime = "executable"\nrun = {json.dumps(run)}\nbuild = {json.dumps(build)}\n'
    )
    packed = pack(source, folder / "bundle")
    return Program(packed.sha256, folder / "bundle", packed.manifest)


async def start(sandbox, bot):
    await sandbox.build(bot, 0)
    sink = RecordingSink()
    return await sandbox.start(bot, 0, 0, sink), sink


def output(sandbox, bot):
    """What a bot prints, and how it ends, when it is left to finish."""

    async def run():
        process, sink = await start(sandbox, bot)
        return (await sink.out.read()).decode(), await process.stop()

    return asyncio.run(run())


def running(ids):
    assert len(ids.split()) == 3
    return [pid for pid in ids.split() if Path("/proc", pid).exists()]


@pytest.fixture
def sandbox(tmp_path):
    return ProcessSandbox(tmp_path / "box", Limits())


def test_a_bot_is_built_and_talks_over_its_three_streams(sandbox, tmp_path):
    bot = program(tmp_path, "echo aside >&2; cat made.txt -", "cp data.txt made.txt")

    async def talk():
        process, sink = await start(sandbox, bot)
        process.write(b"hello\n")
        assert [await sink.line(), await sink.line()] == ["packed", "hello"]
        assert [await process.stop(), await process.stop()] == [None, None]
        assert sink.over.is_set() and sink.err == b"aside\n"
        process.write(b"to nobody\n")

    asyncio.run(talk())


@pytest.mark.parametrize(
    ("run", "ending"),
    [
        ("true", "it exited with status 0"),
        ("exit 3", "it exited with status 3"),
        ("exit 255", "it exited with status 255"),
        ("kill -SEGV $$", "it was killed by SIGSEGV"),
        ("no-such-program", "it exited with status 127 (its command was not found)"),
    ],
)
def test_an_ending_is_described(sandbox, tmp_path, run, ending):
    assert output(sandbox, program(tmp_path, run)) == ("", ending)


def test_sandboxes_that_share_a_folder_build_once(tmp_path):
    bot = program(tmp_path, "true", f"echo built >> {tmp_path}/count")
    first, second, later = (ProcessSandbox(tmp_path / "box", Limits()) for _ in range(3))

    async def build():
        await asyncio.gather(first.build(bot, 0), first.build(bot, 1), second.build(bot, 0))
        await later.build(bot, 0)

    asyncio.run(build())
    assert (tmp_path / "count").read_text() == "built\n"


def test_a_failed_build_gives_the_start_of_its_output_and_is_tried_afresh(sandbox, tmp_path):
    build = f"touch half; echo 'line 3: oops' >&2; seq 99999 >&2; test -e {tmp_path}/fixed"
    bot = program(tmp_path, "ls", f"test ! -e half && {{ {build}; }}")
    with pytest.raises(BuildError, match=r"status 1\.\nline 3: oops") as failure:
        asyncio.run(sandbox.build(bot, 0))
    assert str(failure.value).endswith("bytes more") and len(str(failure.value)) < 20_000
    (tmp_path / "fixed").touch()
    assert "half" in output(sandbox, bot)[0]


def test_an_endless_build_is_ended_at_the_limit(tmp_path):
    sandbox = ProcessSandbox(tmp_path / "box", Limits(build_s=0.2))
    with pytest.raises(BuildError, match=r"more than 0\.2 s"):
        asyncio.run(sandbox.build(program(tmp_path, "true", "sleep 100"), 0))


def test_a_bot_has_the_sdk_and_none_of_the_servers_environment(sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_PASSWORD", "hunter2")
    run = "python -c 'import arena, json, os; print(json.dumps(dict(os.environ)))'"
    seen = json.loads(output(sandbox, program(tmp_path, run))[0])
    assert not [name for name in seen if name.startswith(("ARENA_", "DATABASE_"))]
    assert Path(seen["HOME"]).is_relative_to(tmp_path) and not Path(seen["HOME"]).exists()


def test_a_given_environment_is_passed_on(tmp_path):
    sandbox = ProcessSandbox(tmp_path / "box", Limits(), environment={"HOME": "/mine"})
    assert output(sandbox, program(tmp_path, "echo $HOME"))[0] == "/mine\n"


def test_python_is_this_interpreter_whatever_its_name(sandbox, tmp_path, monkeypatch):
    renamed = tmp_path / "python3.99"
    renamed.write_text("#!/bin/sh\necho renamed $1\n")
    renamed.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(renamed))
    assert output(sandbox, program(tmp_path, "python bot.py"))[0] == "renamed bot.py\n"


@pytest.mark.parametrize("how", ["stop", "cancelled stop", "close", "exit"])
def test_no_child_outlives_a_bot(sandbox, tmp_path, how):
    async def run():
        process, sink = await start(sandbox, program(tmp_path, f"{PROCESS_TREE}; read line"))
        family = await sink.line()
        assert len(running(family)) == 3
        if how == "exit":
            process.write(b"\n")
        elif how == "cancelled stop":
            stopping = asyncio.create_task(process.stop())
            await asyncio.sleep(0)
            stopping.cancel()
        else:
            await (process.stop() if how == "stop" else sandbox.close())
        await sink.over.wait()
        assert not running(family)

    asyncio.run(run())


def test_a_bot_that_never_reads_blocks_nobody(sandbox, tmp_path):
    async def flood():
        process, _ = await start(sandbox, program(tmp_path, "sleep 100"))
        for _ in range(2000):
            process.write(bytes(1 << 20))
        return await process.stop()

    assert asyncio.run(flood()) is None


def test_a_killed_server_leaves_nothing_and_spares_anothers_bots(sandbox, tmp_path):
    run = f"{PROCESS_TREE}; sleep 100"
    command = [sys.executable, "-c", SERVER, str(tmp_path), run]
    root = ROOT

    async def outlive(server):
        theirs = server.stdout.readline()
        process, sink = await start(sandbox, program(tmp_path, run))
        ours = await sink.line()
        assert len(running(theirs)) == 3
        os.kill(server.pid, signal.SIGKILL)
        assert await ProcessSandbox(tmp_path / "box", Limits()).trouble() is None
        wait_until(lambda: not running(theirs))
        wait_until(lambda: len(list((tmp_path / "box/scratch").iterdir())) == 1)
        assert len(running(ours)) == 3
        await process.stop()

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root) as server:
        try:
            asyncio.run(outlive(server))
        finally:
            server.kill()


def test_an_unusable_folder_is_the_hosts_trouble(tmp_path):
    (tmp_path / "box").write_text("a file")
    sandbox = ProcessSandbox(tmp_path / "box", Limits())
    assert str(tmp_path / "box") in asyncio.run(sandbox.trouble())
    with pytest.raises(HostError):
        asyncio.run(sandbox.build(program(tmp_path, "true"), 0))


def test_runtimes_are_the_toolchains_that_work(tmp_path):
    for name, script in {"go": "echo go version 9", "rustc": "exit 1"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    sandbox = ProcessSandbox(tmp_path / "box", Limits(), environment={"PATH": str(tmp_path)})
    found = {runtime.name: runtime for runtime in asyncio.run(sandbox.runtimes())}
    assert {"python", "go", "executable"} <= found.keys() and "rust" not in found
    assert found["go"].versions == ("go version 9",) and found["go"].memory_mb is None
