"""Which of the two distributions these files came with, for messages about installing."""


def distribution_name() -> str:
    from importlib.metadata import distributions  # slow to import, and seldom needed

    whole = any(distributions(name="scopone-arena"))
    return "scopone-arena" if whole else "scopone-arena-sdk"


def extra_command(extra: str) -> str:
    """Naming the installed distribution makes pip fetch only the extra's libraries."""
    return f"pip install '{distribution_name()}[{extra}]'"
