"""The kinds of seat that need no server, and the queue that times their turns."""
