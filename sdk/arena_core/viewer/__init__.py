"""The card table: what the browser is told about a match, and the replay as one file."""

from arena_core.viewer.data import live_data, replay_data
from arena_core.viewer.standalone import standalone_html

__all__ = ["live_data", "replay_data", "standalone_html"]
