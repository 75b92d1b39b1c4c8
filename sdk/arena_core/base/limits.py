"""The limits that an organiser may set, whose defaults also hold for local matches."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from arena.errors import InvalidError
from arena.plain import field_types


@dataclass(frozen=True)
class Limits:
    """Past one of these, the answer is a quick refusal that names it."""

    away_s: float = 30
    """How long a remote bot may be away, in all, during a pairing."""
    late_s: float = 5
    """How long past its deadline a turn may stay unanswered before the bot counts as absent."""
    startup_s: float = 30
    """How long a bot has to start, or to find a restarted server."""
    capacity: int = 1024
    """Turns that one stream may work on at once."""
    entrants: int = 4096
    """Entrants in one tournament."""
    name_length: int = 64
    """Characters in the name of a team, bot or tournament."""
    bots_per_team: int = 100
    """Names that one team may give to bots."""
    open_tables: int = 512
    """Jobs played at once that need no sandbox."""
    practice_matches: int = 500
    """Matches that one team may ask for in challenges within 24 hours."""
    practice_at_once: int = 2
    """Challenges that one team may have running."""
    practice_output_mb: int = 256
    """A team's output that is kept from its own challenges, and as much again from others'."""
    connections: int = 10_000
    """Connections to the gRPC port, from everyone together."""
    streams: int = 128
    """Open streams of one team, or of one address without a token; as many again for its bots."""
    calls_at_once: int = 16
    """Unary calls that one team or address may have under way."""
    calls_per_s: int = 50
    """Calls of one team or address, averaged over ten seconds. A slow one counts as several."""
    failed_logins: int = 100
    """Wrong tokens from one address in a minute."""
    session_s: float = 43_200
    """How long a sign-in lasts."""
    request_kib: int = 64
    """A request, other than an upload or a bot's frame."""
    patience_s: float = 30
    """How long a stream or a new connection may keep the server waiting to read or to write."""
    uploads_per_day: int = 200
    """Versions that one team may make within 24 hours."""
    upload_mb: int = 256
    """An upload, packed."""
    unpacked_mb: int = 1024
    """An upload unpacked, and what its build leaves."""
    uploads_at_once: int = 3
    """Uploads of one team that may be on their way, and as many that may be on trial."""
    stored_mb: int = 8192
    """All the uploads of one team, and the builds of those that have passed."""
    files: int = 20_000
    """Files in an upload."""
    build_s: float = 300
    """How long a bot's build may take."""
    build_memory_mb: int = 2048
    """Memory for a bot's build."""
    memory_mb: int = 512
    """Memory for a seat, unless its runtime sets more."""
    processes: int = 128
    """Processes and threads in a seat."""
    scratch_mb: int = 64
    """What a seat may write to /tmp."""
    line_kib: int = 64
    """A reply line."""
    output_kib: int = 1024
    """What is kept of a seat's output in one job."""
    frozen_s: float = 20
    """How long a helper process may make no progress before it is replaced."""
    web_streams: int = 400
    """Live pages that the site keeps up to date at once."""
    web_patience_s: float = 20
    """How long the site waits for a browser to send its request, or to read the answer."""

    @staticmethod
    def parse(settings: Iterable[str]) -> "Limits":
        """The defaults, changed by settings such as "away_s=60"."""
        from arena_core.base.names import did_you_mean  # kept out of `arena --help`

        types, changed = field_types(Limits), dict[str, Any]()
        for setting in settings:
            name, _, text = setting.partition("=")
            name = name.strip().lower().replace("-", "_")
            if name not in types:
                hint = did_you_mean(name, types) or f" The limits are: {', '.join(types)}."
                raise InvalidError(f"there is no limit {name!r}.{hint}")
            try:
                changed[name] = types[name](text)
            except ValueError:
                changed[name] = math.nan
            if not 0 < changed[name] < math.inf:
                kind = "whole number" if types[name] is int else "number"
                raise InvalidError(f"the limit {name} must be a {kind} above 0, not {text!r}.")
        return Limits(**changed)
