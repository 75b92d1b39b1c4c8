"""Renaming, deleting, and freeing disk space."""
