"""Tournament formats: each is a `TournamentFormat` (interface.py), listed in registry.py."""
