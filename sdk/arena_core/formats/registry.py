"""Every tournament format, by its name in the settings."""

from arena.values import Format
from arena_core.formats import round_robin, swiss
from arena_core.formats.interface import TournamentFormat

FORMATS: dict[Format, TournamentFormat] = {
    Format.SWISS: swiss.Swiss(),
    Format.ROUND_ROBIN: round_robin.RoundRobin(),
}
