"""The reader of a container's CPU time, on files laid out as each kind of host has them."""

import shutil

import pytest

from arena_server.sandbox.docker.cgroups import find_meter

ID = "c0ffee" * 10
PRESSURE = "some avg10=0.00 avg60=0.00 avg300=0.00 total={}\nfull avg10=0.00 total=1\n"
ROOTLESS = "user.slice/user-1000.slice/user@1000.service/user.slice"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def threads(root, first_ms, second_ms):
    """Process 7, and its child 8."""
    write(root / "proc/7/task/7", {"children": "8 ", "schedstat": f"1 {first_ms * 10**6} 1\n"})
    write(root / "proc/8/task/8", {"children": "", "schedstat": f"1 {second_ms * 10**6} 1\n"})


@pytest.mark.parametrize(
    "place", [f"docker/{ID}", f"system.slice/docker-{ID}.scope", f"{ROOTLESS}/docker-{ID}.scope"]
)
def test_version_2_is_read_and_its_last_readings_outlive_the_container(tmp_path, place):
    write(tmp_path, {"sys/fs/cgroup/cgroup.controllers": "cpu"})
    folder = tmp_path / "sys/fs/cgroup" / place
    write(folder, {"cpu.stat": "usage_usec 9\n", "cpu.pressure": PRESSURE.format(0)})
    meter = find_meter(tmp_path, ID, 7)
    stat = "usage_usec 1500000\nuser_usec 1000000\n"
    write(folder, {"cpu.stat": stat, "cpu.pressure": PRESSURE.format(250_000)})
    assert (meter.used_s(), meter.waited_s()) == (1.5, 0.25)
    shutil.rmtree(folder)
    assert (meter.used_s(), meter.waited_s()) == (1.5, 0.25)


@pytest.mark.parametrize(
    "files",
    [
        {f"cpuacct/docker/{ID}/cpuacct.usage": "2000000000\n"},
        {"cgroup.controllers": "cpu", f"docker/{ID}/cpu.stat": "usage_usec 2000000\n"},
    ],
)
def test_without_pressure_files_waits_are_the_longest_of_any_thread(tmp_path, files):
    write(tmp_path / "sys/fs/cgroup", files)
    assert find_meter(tmp_path, ID, 7) is None, "its processes are hidden"
    threads(tmp_path, 0, 0)
    meter = find_meter(tmp_path, ID, 7)
    threads(tmp_path, 100, 300)
    assert (meter.used_s(), meter.waited_s()) == (2, 0.3)
    assert find_meter(tmp_path, "another", 7) is None
