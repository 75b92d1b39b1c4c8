"""Checks that a match log is consistent with its seeds, the rules and its format."""
