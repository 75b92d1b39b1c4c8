"""Daemon threads for a bot that works on several turns at once.

A ThreadPoolExecutor would not do: its threads hold up the process's exit, it can't keep one seat's
tasks in order, and it wakes a thread for each task.
"""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from typing import TypeAlias

Task: TypeAlias = tuple[Hashable | None, Callable[[], None]]
"""A key, and work that doesn't raise. Tasks with the same key run one at a time, in order."""


class KeyedThreadPool:
    """Runs up to `size` tasks at once.

    Only one thread is being woken at any moment, and it wakes the next if tasks still wait. So
    quick tasks are all done by one or two threads, while tasks that block soon get one each.
    """

    def __init__(self, size: int) -> None:
        self._lock = threading.Lock()
        self._wakeup = threading.Condition(self._lock)
        self._ready: deque[Task] = deque()
        self._waiting_by_key: dict[Hashable, deque[Task]] = {}
        self._unstarted = size
        self._idle = 0
        self._waking = False
        self._closed = False

    def submit(self, tasks: Iterable[Task]) -> None:
        with self._lock:
            for task in tasks:
                key = task[0]
                if key in self._waiting_by_key:
                    self._waiting_by_key[key].append(task)
                    continue
                if key is not None:
                    self._waiting_by_key[key] = deque()
                self._ready.append(task)
            self._wake_one()

    def close(self) -> None:
        """Drops the waiting tasks. Each thread ends once its present task has."""
        with self._lock:
            self._closed = True
            self._wakeup.notify_all()

    def _wake_one(self) -> None:
        if self._waking or not self._ready:
            return
        if self._idle:
            self._waking = True
            self._idle -= 1
            self._wakeup.notify()
        elif self._unstarted:
            self._waking = True
            self._unstarted -= 1
            threading.Thread(target=self._work, name="arena-bot", daemon=True).start()

    def _work(self) -> None:
        with self._lock:
            self._waking = False
        key = None
        while task := self._next(key):
            key, work = task
            work()

    def _next(self, finished: Hashable | None) -> Task | None:
        """Releases the finished task's key, and waits for a task; None when closed."""
        with self._lock:
            if finished is not None:
                if self._waiting_by_key[finished]:
                    self._ready.append(self._waiting_by_key[finished].popleft())
                else:
                    del self._waiting_by_key[finished]
            while not self._ready and not self._closed:
                self._idle += 1
                self._wakeup.wait()
                self._waking = False
            if self._closed:
                return None
            task = self._ready.popleft()
            self._wake_one()
            return task
