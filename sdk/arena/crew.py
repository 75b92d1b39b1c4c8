"""The names that release 0.1 gave to `arena.thread_pool`."""

from arena import thread_pool

Crew = thread_pool.KeyedThreadPool
Task = thread_pool.Task
