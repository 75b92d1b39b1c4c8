"""The part of `Client` that renames, deletes and frees space."""

from typing import Any

from arena.calls import Calls
from arena.messages import from_message
from arena.v1 import housekeeping_pb2 as pb
from arena.values import Act, Removal, Team


class HousekeepingCalls(Calls):
    """None of these asks first. With `dry_run`, one only says what would go."""

    def rename_team(self, team: str, new_name: str, reason: str = "") -> Team:
        """Its results and ratings follow it, and its token goes on working."""
        method, request = self._housekeeping.RenameTeam, pb.RenameTeamRequest
        answer = self._call(method, request, team=team, new_name=new_name, reason=reason)
        return from_message(Team, answer.team)

    def delete_team(self, team: str, *, dry_run: bool = False) -> Removal:
        """A team that has results is retired instead: those stay, and its files go."""
        return self._remove("DeleteTeam", team=team, dry_run=dry_run)

    def delete_bot(self, bot: str, *, dry_run: bool = False) -> Removal:
        """A bot that has results is retired instead: those stay, and its files go."""
        return self._remove("DeleteBot", bot=bot, dry_run=dry_run)

    def delete_tournament(self, name: str, *, dry_run: bool = False) -> Removal:
        """Only one in which no match was played, or practice that is over."""
        return self._remove("DeleteTournament", tournament=name, dry_run=dry_run)

    def prune(self, older_than_s: int | None = None, *, dry_run: bool = False) -> Removal:
        """Deletes old practice, output, failed uploads and unused builds. Default: 30 days old."""
        return self._remove("Prune", older_than_s=older_than_s, dry_run=dry_run)

    def acts(self) -> list[Act]:
        """Who created, changed or deleted what, oldest first. `details` has a tournament's own."""
        answers = self._stream(self._housekeeping.ListActs, pb.ListActsRequest)
        return [from_message(Act, answer.act) for answer in answers]

    def _remove(self, call: str, /, **fields: Any) -> Removal:
        method, request = getattr(self._housekeeping, call), getattr(pb, f"{call}Request")
        return from_message(Removal, self._call(method, request, **fields).removal)
