"""Tournament formats: pairing and standings, as plain functions."""
