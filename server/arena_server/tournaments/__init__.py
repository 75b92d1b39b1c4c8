"""Entries, schedules and repairs, and the director that drives each tournament."""
