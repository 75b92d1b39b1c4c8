"""The search behind house/master. It compiles apart from the rest of `scopone.fast`."""

from scopone.fast.master.choice import choose, warm_up

__all__ = ["choose", "warm_up"]
