"""A container's use of the CPU, read from its cgroup on Docker's host."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from arena_core.processes.cpu_meter import ProcessTree
from arena_server.sandbox.docker.daemon import DockerDaemon

# A server in a container is given the host's /proc and /sys/fs/cgroup under /host.
_ROOTS = (Path("/host"), Path("/"))
# The cgroupfs driver has docker/ID, systemd has system.slice/docker-ID.scope, and rootless Docker
# has user.slice/user-N.slice/user@N.service/user.slice/docker-ID.scope.
_DEPTHS = range(1, 6)

UNMEASURABLE = (
    "a container's CPU time can't be read from here. The arena must run on Docker's own host, and "
    "see its /sys/fs/cgroup and its /proc; in a container, mount them under /host, as "
    "deploy/compose.yaml does"
)


class CgroupMeter:
    """A `CpuMeter`. The cgroup vanishes when its container exits, so the last readings are kept."""

    def __init__(
        self, read_used_s: Callable[[], float], read_waited_s: Callable[[], float]
    ) -> None:
        """Raises `OSError` unless both can be read."""
        self._read_used_s, self._read_waited_s = read_used_s, read_waited_s
        self._used_s, self._waited_s = read_used_s(), read_waited_s()

    def used_s(self) -> float:
        with suppress(OSError):
            self._used_s = self._read_used_s()
        return self._used_s

    def waited_s(self) -> float:
        with suppress(OSError):
            self._waited_s = self._read_waited_s()
        return self._waited_s


def meter_of(daemon: DockerDaemon, name: str) -> CgroupMeter | None:
    """For a running container. None if it can't be measured. Blocks."""
    details = daemon.api.inspect_container(name)
    meters = (find_meter(root, details["Id"], details["State"]["Pid"]) for root in _ROOTS)
    return next(filter(None, meters), None)


def find_meter(root: Path, container_id: str, pid: int) -> CgroupMeter | None:
    cgroups = root / "sys/fs/cgroup"
    is_v2 = (cgroups / "cgroup.controllers").exists()
    top = cgroups if is_v2 else cgroups / "cpuacct"
    names = (container_id, f"docker-{container_id}.scope")
    found = (path for depth in _DEPTHS for name in names for path in top.glob("*/" * depth + name))
    with suppress(OSError):
        if (folder := next(found, None)) is None:
            return None

        def used_s() -> float:
            if is_v2:
                return _number_after("usage_usec ", folder / "cpu.stat") / 1e6
            return int((folder / "cpuacct.usage").read_text()) / 1e9

        # Pressure stall information: the first total is the time in which some task was waiting.
        # Version 1 has none, and in version 2 it may be turned off.
        with suppress(OSError):
            return CgroupMeter(
                used_s, lambda: _number_after("total=", folder / "cpu.pressure") / 1e6
            )
        if (tree := ProcessTree(pid, root / "proc")).is_readable():
            return CgroupMeter(used_s, tree.waited_s)
    return None


def _number_after(key: str, path: Path) -> int:
    return int(path.read_text().partition(key)[2].split()[0])
