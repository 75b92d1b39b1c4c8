"""The few helpers that several folders need."""
