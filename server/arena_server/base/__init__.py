"""Configuration, logging, metrics and the rest of what any server process needs."""
