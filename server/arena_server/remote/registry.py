"""The remote bots, connected or not."""

from collections.abc import Callable
from datetime import UTC, datetime

from arena.errors import ArenaError, ReplacedError, TooSlowError
from arena_core.base.limits import Limits
from arena_core.base.names import name_key
from arena_core.referee.clock import RefereeClock
from arena_core.seats.turn_queue import TurnQueue
from arena_server.remote.send_buffer import SendBuffer


class RemoteBot:
    """A bot that dials in. Its open turns outlive any one connection."""

    def __init__(self, name: str, clock: RefereeClock, late_s: float) -> None:
        self.name = name
        self.turn_queue = TurnQueue(clock, late_s, self._drop_unresponsive)
        self.connection: SendBuffer | None = None
        self.has_connected = False
        self.watchers: set[Callable[[], None]] = set()
        """Called whenever the bot comes or goes."""
        self._late_s = late_s

    def connect(self, connection: SendBuffer, capacity: int) -> None:
        self.drop(ReplacedError(f"a newer connection has taken the name {self.name}."))
        self.connection, self.has_connected = connection, True
        self._notify_watchers()
        self.turn_queue.open(capacity)

    def drop(self, why: ArenaError | None) -> None:
        """Ends the present connection, if there is one."""
        if self.connection is not None:
            self.connection.close(why)
            self.connection = None
            self.turn_queue.pause()
            self._notify_watchers()

    def send(self, message: bytes) -> None:
        if self.connection is not None:
            self.connection.send(message)

    def _drop_unresponsive(self) -> None:
        late = f"a turn was still unanswered {self._late_s:g} s after its deadline"
        self.drop(TooSlowError(f"{late}, so {self.name} counts as absent until it reconnects."))

    def _notify_watchers(self) -> None:
        for watcher in list(self.watchers):
            watcher()


class RemoteBotRegistry:
    """Every remote bot that this server has heard of, by full name."""

    def __init__(self, clock: RefereeClock, limits: Limits) -> None:
        self._clock = clock
        self._limits = limits
        self._bots: dict[str, RemoteBot] = {}
        self.opened_at = datetime.now(UTC)

    def bot(self, name: str) -> RemoteBot:
        if (bot := self.find(name)) is None:
            bot = self._bots[name_key(name)] = RemoteBot(name, self._clock, self._limits.late_s)
        return bot

    def find(self, name: str) -> RemoteBot | None:
        """The bot, in any letter case, if it has connected to this server or had a seat on it."""
        return self._bots.get(name_key(name))

    def online(self) -> dict[str, int]:
        """The capacity of each connected bot."""
        return {bot.name: bot.turn_queue.capacity for bot in self._bots.values() if bot.connection}

    def restart_grace_s(self) -> float:
        """How much longer bots have to find this server again after it started."""
        open_s = (datetime.now(UTC) - self.opened_at).total_seconds()
        return max(0.0, self._limits.startup_s - open_s)

    def drop(self, why: ArenaError, team: str | None = None) -> None:
        """Ends the connections of one team, or all."""
        for bot in self._bots.values():
            if team is None or bot.name.partition("/")[0] == team:
                bot.drop(why)

    def rename_team(self, old: str, new: str) -> None:
        """Its bots stay connected."""
        for key, bot in list(self._bots.items()):
            team, _, own = bot.name.partition("/")
            if team == old:
                bot.name = f"{new}/{own}"
                self._bots[name_key(bot.name)] = self._bots.pop(key)

    def remove(self, name: str, why: ArenaError) -> None:
        """Ends a bot's connection, and forgets the bot."""
        if bot := self._bots.pop(name_key(name), None):
            bot.drop(why)
