"""`python -m arena_cli` is the `arena` command."""

import sys

from arena_cli import main

if __name__ == "__main__":
    sys.exit(main())
