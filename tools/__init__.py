"""Programs that the Makefile runs. None of them is installed."""
