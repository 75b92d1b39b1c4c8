"""Standings, ratings and logs, worked out from what the store holds."""
