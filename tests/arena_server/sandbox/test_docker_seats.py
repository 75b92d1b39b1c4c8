import asyncio
import json
from contextlib import suppress

import pytest

from tests.support.docker import Output

pytestmark = pytest.mark.docker

LOOK_AROUND = """
import json, os, socket
status = dict(line.split(":", 1) for line in open("/proc/self/status"))
print(json.dumps({
    "interfaces": [name for _, name in socket.if_nameindex()],
    "environment": dict(os.environ),
    "files": sorted(os.listdir()),
    "scratch": os.listdir("/tmp") + os.listdir("/dev/shm"),
    "writable": [path for path in ("/", "/bot", "/etc", "/var/tmp", "/tmp")
                 if os.access(path, os.W_OK)],
    "user": os.getuid(),
    "capabilities": int(status["CapBnd"], 16),
    "no_new_privileges": int(status["NoNewPrivs"]),
}))
"""
FORK_TO_THE_LIMIT = """
import os, signal
try:
    while os.fork():
        pass
except OSError:
    print("full", flush=True)
signal.pause()
"""


def python(sandboxes, source):
    return sandboxes.program("python main.py", runtime="python", files={"main.py": source})


def test_seat_answers_on_stdout_and_stops_without_complaint(sandboxes):
    bot = sandboxes.program('echo hello >&2; while read -r line; do echo "got $line"; done')
    process, output = sandboxes.start(sandboxes.sandbox(), bot)
    for number in range(50):
        process.write(b"%d\n" % number)
        assert sandboxes.wait(output.line()) == f"got {number}"
    assert [sandboxes.wait(process.stop()), sandboxes.wait(process.stop())] == [None, None]
    process.write(b"too late\n")
    assert output.err == b"hello\n"
    assert output.over.is_set()
    assert not sandboxes.containers()


def test_seat_has_no_network_no_privilege_and_nothing_of_the_server(sandboxes, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", "hush-hush")
    _, printed = sandboxes.finish(sandboxes.sandbox(), python(sandboxes, LOOK_AROUND))
    seen = json.loads(printed)
    assert "hush-hush" not in printed
    assert seen["interfaces"] == ["lo"]
    assert seen["files"] == ["bot.toml", "id.txt", "main.py"]
    assert (seen["scratch"], seen["writable"]) == ([], ["/tmp"])
    assert (seen["capabilities"], seen["no_new_privileges"]) == (0, 1)
    assert seen["user"] != 0
    assert seen["environment"]["OMP_NUM_THREADS"] == "1"


def test_partners_share_no_files_locks_or_user(sandboxes, docker_api):
    bot = sandboxes.program(
        "exec 9< id.txt; flock -n 9 && echo locked $(ls /tmp /dev/shm); id -u;"
        "touch /tmp/note /dev/shm/note; echo done; cat"
    )
    box, users = sandboxes.sandbox(), set()
    for _ in range(2):
        _, output = sandboxes.start(box, bot)
        assert sandboxes.wait(output.line()) == "locked /dev/shm: /tmp:"
        users.add(sandboxes.wait(output.line()))
        assert sandboxes.wait(output.line()) == "done"
    assert len(users) == 2
    assert [docker_api.inspect_container(one)["Mounts"] for one in sandboxes.containers()] == [
        [],
        [],
    ]


def test_each_side_is_pinned_to_its_own_cpu_of_the_table(sandboxes):
    box, bot = sandboxes.sandbox(), sandboxes.program("grep Cpus_allowed_list /proc/self/status")
    seats = [(0, 0), (0, 1), (1, 1)]
    pinned = [sandboxes.finish(box, bot, *seat)[1].split()[1] for seat in seats]
    assert pinned == [str(cpu % box.cpus) for cpu in (0, 1, 3)]


@pytest.mark.parametrize(
    ("command", "diagnosis"),
    [
        ("true", "it exited with status 0"),
        ("sleep 600 & exit 3", "it exited with status 3"),
        ("exit 201", "it exited with a status from 200 to 204"),
        ("kill -SEGV $$", "it was killed by signal 11 (SIGSEGV)"),
        ("kill -KILL $$", "it was killed by signal 9 (SIGKILL)"),
        ("kill -KILL 0", "it was killed by signal 9 (SIGKILL)"),
        ("no-such-command", "it exited with status 127: its command was not found"),
        ("tail /dev/zero", "it ran out of memory (64 MB)"),
        ("while sleep 600 & do :; done", "it reached the limit of 20 processes and threads"),
        ("cat /dev/zero > /tmp/all", "it filled its scratch space (4 MB)"),
    ],
)
def test_team_is_told_how_its_bot_ended(sandboxes, command, diagnosis):
    box = sandboxes.sandbox(memory_mb=64, processes=20, scratch_mb=4)
    assert sandboxes.finish(box, sandboxes.program(command))[0] == diagnosis
    assert not sandboxes.containers()


def test_bot_that_hangs_at_its_process_limit_is_told_so(sandboxes):
    process, output = sandboxes.start(sandboxes.sandbox(), python(sandboxes, FORK_TO_THE_LIMIT))
    assert sandboxes.wait(output.line()) == "full"
    assert sandboxes.wait(process.stop()) == "it reached the limit of 128 processes and threads"


@pytest.mark.parametrize(
    "misdeed",
    ["trap '' TERM; echo now", "kill -STOP $PPID; echo now", "echo now; exec <&- >&- 2>&-"],
)
def test_bot_that_freezes_and_reads_nothing_is_stopped_with_no_host_failure(sandboxes, misdeed):
    process, output = sandboxes.start(
        sandboxes.sandbox(), sandboxes.program(f"{misdeed}; sleep 600")
    )
    assert sandboxes.wait(output.line()) == "now"

    async def write_much():
        for _ in range(200):
            process.write(b"x" * 65535 + b"\n")
            await asyncio.sleep(0)

    sandboxes.wait(write_much())
    assert sandboxes.wait(process.stop()) is None
    assert not sandboxes.containers()


def test_bot_that_exits_with_its_input_unread_is_no_host_failure(sandboxes):
    process, output = sandboxes.start(
        sandboxes.sandbox(), sandboxes.program("read -r line; exit 4")
    )

    async def write_until_it_ends():
        while not output.over.is_set():
            process.write(b"x" * 65535 + b"\n")
            await asyncio.sleep(0)

    sandboxes.wait(write_until_it_ends())
    assert sandboxes.wait(process.stop()) == "it exited with status 4"


def test_flood_arrives_in_small_pieces_while_another_seat_plays(sandboxes):
    class Counter(Output):
        total = largest = 0

        def stdout(self, data):
            self.total += len(data)
            self.largest = max(self.largest, len(data))

    box, flood = sandboxes.sandbox(), Counter()
    flooder = sandboxes.wait(box.start(sandboxes.program("cat /dev/zero"), 0, 0, flood))
    player, output = sandboxes.start(box, sandboxes.program("cat"), side=1)
    while flood.total < 20_000_000:
        player.write(b"ping\n")
        assert sandboxes.wait(output.line()) == "ping"
    assert flood.largest <= 65536
    assert sandboxes.wait(flooder.stop()) is None


def test_cancelled_start_and_stop_leave_no_container(sandboxes):
    box, bot = sandboxes.sandbox(), sandboxes.program("cat")
    process, _ = sandboxes.start(box, bot)

    async def cancel_both():
        starting = asyncio.create_task(box.start(bot, 0, 1, Output()))
        while len(await asyncio.to_thread(sandboxes.containers)) < 2:
            pass
        starting.cancel()
        stopping = asyncio.create_task(process.stop())
        await asyncio.sleep(0)
        stopping.cancel()
        with suppress(asyncio.CancelledError):
            await (await starting).stop()
        while await asyncio.to_thread(sandboxes.containers):
            await asyncio.sleep(0.05)

    sandboxes.wait(cancel_both())
    assert sandboxes.wait(process.stop()) is None


def test_prepared_container_is_used_by_the_next_start_and_an_unused_one_is_removed(sandboxes):
    box, bot = sandboxes.sandbox(), sandboxes.program("read -r line; echo $line")

    async def prepare_two_and_start_one():
        async with box.prepared(bot, 0, 0), box.prepared(bot, 0, 0):
            process = await box.start(bot, 0, 0, output := Output())
            process.write(b"first\n")
            assert await output.line() == "first"
            await process.stop()
            assert len(sandboxes.containers()) == 1

    sandboxes.wait(prepare_two_and_start_one())
    assert not sandboxes.containers()


def test_cpu_clock_is_refused_where_the_hosts_cgroups_are_hidden(sandboxes, monkeypatch, tmp_path):
    assert sandboxes.wait(sandboxes.sandbox().cpu_clock_refusal()) is None
    monkeypatch.setattr("arena_server.sandbox.docker.cgroups._ROOTS", [tmp_path])
    assert "mount them under /host" in sandboxes.wait(sandboxes.sandbox().cpu_clock_refusal())
    assert not sandboxes.containers()
