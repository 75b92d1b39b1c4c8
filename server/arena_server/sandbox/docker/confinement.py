"""What a container may use, and how to tell which limit ended it."""

import itertools
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

BOT_FOLDER = "/bot"

_MB = 1024 * 1024
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
_ENVIRONMENT = [
    "HOME=/tmp",
    "USER=bot",
    "LANG=C.UTF-8",
    *(f"{pool}_NUM_THREADS=1" for pool in _THREAD_POOLS),
]
_NEEDED = {
    "MemoryLimit": "memory",
    "SwapLimit": "swap",
    "PidsLimit": "processes",
    "CpuCfsQuota": "CPU time",
    "CPUSet": "choice of CPUs",
}
# Some of the kernel's quotas are by user, across containers, so each container has its own user.
_USERS = range(20_000, 60_000)
_user_numbers = itertools.count(secrets.randbelow(len(_USERS)))
# Linux's numbers, whatever system the server is on.
_SIGNALS = {
    1: "SIGHUP",
    2: "SIGINT",
    3: "SIGQUIT",
    4: "SIGILL",
    5: "SIGTRAP",
    6: "SIGABRT",
    7: "SIGBUS",
    8: "SIGFPE",
    9: "SIGKILL",
    11: "SIGSEGV",
    13: "SIGPIPE",
    14: "SIGALRM",
    15: "SIGTERM",
}


class SupervisorExit(IntEnum):
    """The exit statuses that the supervisor keeps for itself."""

    STOPPED = 200
    MEMORY = 201
    PROCESSES = 202
    SCRATCH = 203
    RESERVED = 204


# A container's counters and scratch space vanish with it, so a shell inside reads them first. It
# uses only built-in commands, since there may be no process to spare. A bot can mislead it, but
# only about why that bot ended.
_SUPERVISOR = f"""
counted() {{
  for file in /sys/fs/cgroup/$2 /sys/fs/cgroup/$3; do
    [ -r $file ] && while read -r key count; do
      [ "$key" = $1 ] && [ "$count" != 0 ] && return 0
    done < $file
  done
  return 1
}}
finish() {{
  counted oom_kill memory.events memory/memory.oom_control && exit {SupervisorExit.MEMORY}
  counted max pids.events pids/pids.events && exit {SupervisorExit.PROCESSES}
  for folder in $scratch; do echo > $folder/.room-$$ || exit {SupervisorExit.SCRATCH}; done
  exit $1
}} 2> /dev/null
command=$1 scratch=$2 held=$3
shift 3
trap 'finish {SupervisorExit.STOPPED}' TERM
[ -z "$held" ] || read -r _
exec 3<&0
/bin/sh -c "$command" sh "$@" <&3 3<&- &
wait $!
status=$?
[ $status -ge {min(SupervisorExit)} ] && [ $status -le {max(SupervisorExit)} ] &&
    status={SupervisorExit.RESERVED}
finish $status
"""


@dataclass(frozen=True, kw_only=True)
class Confinement:
    cpus: frozenset[int]
    memory_mb: int
    processes: int
    scratch_mb: int
    writable: tuple[str, ...] = ("/tmp",)
    """Folders that each hold `scratch_mb`, in memory."""
    oci_runtime: str | None = None

    def config(
        self, image: str, command: str, *arguments: str, held: bool = False
    ) -> dict[str, Any]:
        """Docker's description of a container that runs a shell command within these limits.

        If it is `held`, the command begins only once a line has been written to its stdin.
        """
        user = _USERS[next(_user_numbers) % len(_USERS)]
        mount = f"rw,exec,nosuid,nodev,size={self.scratch_mb}m,uid={user},gid={user},mode=700"
        return {
            "Image": image,
            "Entrypoint": ["/bin/sh", "-c", _SUPERVISOR, "sh"],
            "Cmd": [command, " ".join(self.writable), "held" if held else "", *arguments],
            "WorkingDir": BOT_FOLDER,
            "User": f"{user}:{user}",
            "Hostname": "bot",
            "Env": _ENVIRONMENT,
            # Stdin stays open on detach, so a lost socket can't look like a bot that exited.
            "OpenStdin": True,
            "StdinOnce": False,
            "Healthcheck": {"Test": ["NONE"]},
            "HostConfig": {
                "IpcMode": "private",
                "ReadonlyRootfs": True,
                "CapDrop": ["ALL"],
                "SecurityOpt": ["no-new-privileges"],
                "Init": True,
                "Runtime": self.oci_runtime or "",
                "LogConfig": {"Type": "none"},
                "CpusetCpus": ",".join(map(str, sorted(self.cpus))),
                "NanoCpus": len(self.cpus) * 10**9,
                "Memory": self.memory_mb * _MB,
                "MemorySwap": self.memory_mb * _MB,
                "PidsLimit": self.processes,
                "Tmpfs": dict.fromkeys(self.writable, mount),
                "ShmSize": _MB,
                "Ulimits": [
                    {"Name": "core", "Soft": 0, "Hard": 0},
                    {"Name": "nofile", "Soft": 4096, "Hard": 4096},
                ],
            },
        }

    def diagnosis(self, state: Mapping[str, Any]) -> str:
        """How a container ended, from its state."""
        match SupervisorExit.MEMORY if state["OOMKilled"] else state["ExitCode"]:
            case SupervisorExit.MEMORY:
                return f"it ran out of memory ({self.memory_mb} MB)"
            case SupervisorExit.PROCESSES:
                return f"it reached the limit of {self.processes} processes and threads"
            case SupervisorExit.SCRATCH:
                return f"it filled its scratch space ({self.scratch_mb} MB)"
            case SupervisorExit.STOPPED:
                return "it was killed by signal 15 (SIGTERM)"
            case SupervisorExit.RESERVED:
                return (
                    f"it exited with a status from {min(SupervisorExit)} to {max(SupervisorExit)}"
                )
            case 126:
                return "it exited with status 126: its command can't be executed"
            case 127:
                return "it exited with status 127: its command was not found"
            case status if status - 128 in _SIGNALS:
                return f"it was killed by signal {status - 128} ({_SIGNALS[status - 128]})"
            case status:
                return f"it exited with status {status}"


def missing_support(info: Mapping[str, Any], oci_runtime: str | None) -> str | None:
    """Why the host that `docker info` describes can't confine a bot, if it can't."""
    if info.get("OSType") != "linux":
        return "Docker isn't running Linux containers. Switch it to them."
    if lacking := [what for key, what in _NEEDED.items() if not info.get(key)]:
        return (
            f"Docker can't limit a container's {', '.join(lacking)} on this host. Enable those "
            "cgroup controllers (for rootless Docker, delegate them); `docker info` lists the gaps."
        )
    if oci_runtime and oci_runtime not in info["Runtimes"]:
        return (
            f"Docker has no OCI runtime {oci_runtime!r}. Install it, or choose one of: "
            f"{', '.join(sorted(info['Runtimes']))}."
        )
    return None
