"""Writing and reading the match log. The format is in docs/reference/logs.md."""
