"""Runs one shell command, and sees that nothing of it outlives it or the process that asked.

    python -I -S supervisor.py CONTROL_PIPE SCRATCH COMMAND

CONTROL_PIPE is a pipe whose other end only the parent holds. It reaches EOF when the parent closes
it or dies, however it dies; so no process id is ever written down, and none can go stale. Then, or
when the command exits, its descendants are killed and the folder SCRATCH is removed.

The exit status is the command's, as a shell gives it, or 0 if the pipe closed first. Only the
standard library may be imported here.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

if sys.platform == "win32":
    import msvcrt
    from ctypes import wintypes

    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000

    def _run(command: str, control_pipe: int, pipe_closed: threading.Event) -> int:
        _join_a_job()
        if shell := shutil.which("sh"):
            child = subprocess.Popen([shell, "-c", command])
        else:
            child = subprocess.Popen(command.removeprefix("./"), shell=True)
        _on_pipe_closed(msvcrt.open_osfhandle(control_pipe, os.O_RDONLY), pipe_closed, child.kill)
        return child.wait()

    def _join_a_job() -> None:
        """Descendants are in the job too, and Windows ends them all when this process exits."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        # A JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags follow two 64-bit times.
        limits = (wintypes.DWORD * (36 if sys.maxsize > 2**32 else 28))()
        limits[4] = _KILL_ON_CLOSE
        if not (
            kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
            and kernel.AssignProcessToJobObject(job, wintypes.HANDLE(kernel.GetCurrentProcess()))
        ):
            raise ctypes.WinError(ctypes.get_last_error())

else:
    _PR_SET_CHILD_SUBREAPER = 36

    def _run(command: str, control_pipe: int, pipe_closed: threading.Event) -> int:
        if sys.platform == "linux":
            # Orphans become this process's children, even those that have left the group.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        child = subprocess.Popen(command, shell=True, start_new_session=True)

        def kill_group() -> None:
            with suppress(ProcessLookupError, PermissionError):
                if child.returncode is None:
                    os.killpg(child.pid, signal.SIGKILL)

        _on_pipe_closed(control_pipe, pipe_closed, kill_group)
        signal.signal(signal.SIGTERM, lambda *_: kill_group())
        while (ended := os.wait())[0] != child.pid:
            pass
        kill_group()
        child.returncode = status = os.waitstatus_to_exitcode(ended[1])
        if sys.platform == "linux":
            _kill_orphans()
        return status if status >= 0 else 128 - status

    def _kill_orphans() -> None:
        """A child's id is safe to use: it can't pass to another process until it is waited for."""
        with suppress(ChildProcessError, PermissionError):
            while True:
                os.waitpid(-1, os.WNOHANG)  # Raises once there are none.
                orphans = [pid for pid in _process_ids() if _is_running_child(pid)]
                for pid in orphans:
                    os.kill(pid, signal.SIGKILL)
                for pid in orphans:
                    os.waitpid(pid, 0)

    def _process_ids() -> list[int]:
        return [int(entry.name) for entry in os.scandir("/proc") if entry.name.isdigit()]

    def _is_running_child(pid: int) -> bool:
        try:
            return os.waitpid(pid, os.WNOHANG)[0] == 0
        except ChildProcessError:
            return False


def _on_pipe_closed(
    control_pipe: int, pipe_closed: threading.Event, kill: Callable[[], None]
) -> None:
    def watch() -> None:
        os.read(control_pipe, 1)
        pipe_closed.set()
        kill()

    threading.Thread(target=watch, daemon=True).start()


def main(control_pipe: str, scratch: str, command: str) -> int:
    pipe_closed = threading.Event()
    try:
        status = _run(command, int(control_pipe), pipe_closed)
        return 0 if pipe_closed.is_set() else status
    except OSError as error:
        print(f"can't run {command!r}: {error}", file=sys.stderr)
        return 126
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
