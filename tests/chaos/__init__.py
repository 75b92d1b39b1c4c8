"""A season of tournaments under injected faults: `make chaos`, or docs/contributor/chaos.md."""
