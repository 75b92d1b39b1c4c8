"""The arguments, help and output of each command."""
