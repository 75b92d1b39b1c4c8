"""The server's commands, which `arena` finds through an entry point."""
