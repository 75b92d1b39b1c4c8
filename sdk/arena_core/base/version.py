"""The version of both distributions, whose pyproject.toml files read it from here."""

VERSION = "0.2.0"
