"""Text, tables, progress bars and keys in a terminal."""
