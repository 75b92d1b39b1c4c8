"""Adds to the SDK's wheel and sdist what the repository keeps outside this folder."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_OUTSIDE = {
    "../LICENSE": "arena_core/_shipped/LICENSE",
    "../engine/scopone": "scopone",
    "../examples/bots": "arena_core/_shipped/examples/bots",
}


class OutsideFilesHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An unpacked sdist has them in place, and no repository around it.
        if not Path(self.root, "PKG-INFO").exists():
            build_data["force_include"].update(_OUTSIDE)
