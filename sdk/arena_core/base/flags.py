"""Settings as the flags that give them, for commands that the arena suggests."""

from collections.abc import Iterable

from arena.settings import SWITCHES
from scopone import RULE_SETS, Rules


def changed_flags(chosen: object, default: object, names: Iterable[str]) -> list[str]:
    """The flags for those of the named fields in which `chosen` differs from `default`."""
    words = []
    for name in names:
        value, flag = getattr(chosen, name), name.replace("_", "-")
        if value == getattr(default, name):
            continue
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", str(value)]
    return words


def rule_flags(rules: Rules) -> list[str]:
    """The nearest named rule set, and the switches that differ from it."""
    ways = (
        ["--rules", name, *changed_flags(rules, base, SWITCHES)] for name, base in RULE_SETS.items()
    )
    return min(ways, key=len)
