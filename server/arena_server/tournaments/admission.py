"""Whether a bot can be added to a tournament's field, whoever asks, and adding it."""

from collections import Counter
from collections.abc import Iterable

from sqlmodel import Session, select

from arena.errors import LimitError
from arena.values import BotKind, ClockKind, EntrantStatus
from arena_core.base.limits import Limits
from arena_core.base.phrases import command
from arena_core.formats.registry import FORMATS, is_continuous
from arena_server.store import tournaments, versions
from arena_server.store.models import BotRow, EntrantRow, TeamRow, TournamentRow
from arena_server.tournaments import entrant_versions

REMOTE_UNDER_CPU_CLOCK = "--clock cpu can't time a remote bot, which runs on its team's machine."


class EntrantList:
    """A tournament's entrants, for admitting more."""

    def __init__(self, session: Session, row: TournamentRow, limits: Limits) -> None:
        self._session = session
        self._row = row
        self._settings = row.settings
        self._limits = limits
        query = select(EntrantRow, BotRow.team_id).join(BotRow)
        found = session.exec(
            query.where(EntrantRow.tournament_id == row.id, tournaments.IS_CURRENT)
        ).all()
        self.entrants = {entrant.bot_id: entrant for entrant, _ in found}
        self._by_team = Counter(t for e, t in found if e.status == EntrantStatus.ACTIVE)

    def ineligibility(self, bot: BotRow) -> str | None:
        """Why not even the organiser can enter this bot, if that is so."""
        settings, entrant = self._settings, self.entrants.get(bot.id)
        team = self._session.get_one(TeamRow, bot.team_id)
        if entrant and entrant.status == EntrantStatus.DISQUALIFIED:
            return "it was disqualified."
        if bot.retired:
            return "it is retired."
        if team.disabled:
            return f"{team.name} is disabled."
        if self._lacks_an_upload(bot):
            if bot.kind == BotKind.REMOTE and settings.clock is ClockKind.CPU:
                return f"{REMOTE_UNDER_CPU_CLOCK} Upload the bot with: arena submit."
            if bot.kind == BotKind.REMOTE:
                return "it is for hosted bots only. Upload the bot with: arena submit."
            return f"none of its uploads has passed. See: {command('bot', 'versions', bot.name)}"
        if bot.kind != BotKind.HOUSE and self._by_team[team.id] >= settings.per_team:
            return (
                f"a team may enter {settings.per_team} (per_team), and {team.name} has. "
                f"To swap, first run: {command('tournament', 'withdraw', self._row.name)} BOT."
            )
        if is_continuous(settings):
            return None
        if self._row.round and settings.embargo:  # whatever the round, which a team may not know
            return "under embargo, it takes no entry after the start."
        if self._row.round and self._row.round >= self._row.rounds:
            return "its last round has been paired."
        if self._row.round and not entrant:
            return FORMATS[settings.format].late_entry_refusal
        return None

    def _lacks_an_upload(self, bot: BotRow) -> bool:
        """It needs one that has passed, or one that may yet pass in time."""
        if bot.kind == BotKind.HOUSE or bot.version is not None:
            return False
        takes_remote = self._settings.clock is ClockKind.WALL and not self._settings.hosted_only
        if bot.kind == BotKind.REMOTE and takes_remote:
            return False
        return self._row.entries_closed or not versions.has_pending(self._session, bot)

    def admit(self, bot: BotRow, *, asked_for: bool) -> EntrantRow:
        if is_continuous(self._settings) and bot.id not in self.entrants:
            # Another of its team's bots may have taken its place.
            earlier = select(EntrantRow).filter_by(tournament_id=self._row.id, bot_id=bot.id)
            if replaced := self._session.exec(earlier.limit(1)).first():
                self.entrants[bot.id] = replaced
        if not (returning := bot.id in self.entrants):
            is_seeded = self._row.round and not is_continuous(self._settings)
            if len(self.entrants) >= self._limits.entrants:
                raise LimitError(
                    f'"{self._row.name}" is full at {len(self.entrants):,}, the limit entrants.'
                )
            self.entrants[bot.id] = EntrantRow(
                tournament_id=self._row.id,
                bot_id=bot.id,
                name=bot.name,
                status=EntrantStatus.ACTIVE,
                seed=len(self.entrants) + 1 if is_seeded else None,
            )
        entrant = self.entrants[bot.id]
        entrant.status, entrant.standing_entry = EntrantStatus.ACTIVE, asked_for
        self._by_team[bot.team_id] += 1
        self._session.add(entrant)
        if not (self._row.round and returning):
            entrant_versions.pin_anew(self._session, self._row, entrant)
        return entrant

    def admit_eligible(self, candidates: Iterable[BotRow], *, asked_for: bool = False) -> None:
        for bot in candidates:
            room = len(self.entrants) < self._limits.entrants
            if room and bot.id not in self.entrants and self.ineligibility(bot) is None:
                self.admit(bot, asked_for=asked_for)
