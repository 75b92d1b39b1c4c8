"""Everything that the command line can do, from Python."""

import gzip
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from arena.assistant_calls import AssistantCalls
from arena.bot_calls import BotCalls
from arena.calls import RETRY_S, each
from arena.errors import UnavailableError
from arena.files import replacing
from arena.grades import RosterCell, RosterEntry
from arena.grading_calls import GradingCalls
from arena.housekeeping_calls import HousekeepingCalls
from arena.messages import from_message
from arena.settings import FIELDS, SWITCHES, check_key, make_clock, make_rules, make_settings
from arena.site_calls import SiteCalls
from arena.v1 import results_pb2, status_pb2, teams_pb2, tournaments_pb2
from arena.values import (
    Bracket,
    Caller,
    Embargo,
    Format,
    Pairing,
    Pool,
    Rating,
    RatingList,
    RatingPoint,
    SessionCredential,
    Settings,
    Standing,
    Status,
    Team,
    Tie,
    Tournament,
    TournamentDetails,
)
from scopone import Rules


class Client(AssistantCalls, BotCalls, GradingCalls, HousekeepingCalls, SiteCalls):
    """A connection to an arena. Every failure is an `ArenaError`.

    What isn't given is found as `find_endpoint` describes; `token=""` makes a spectator. A call
    that has no answer after `timeout_s` raises `TooSlowError`. If `server` is an `Endpoint`, it is
    used as it is, and nothing is looked for.
    """

    def status(self) -> Status:
        """The workers, the queue and the connected bots."""
        return from_message(Status, self._call(self._status.GetStatus, status_pb2.GetStatusRequest))

    # Teams

    def caller(self) -> Caller:
        """Whose token this client holds."""
        answer = self._call(self._teams.GetCaller, teams_pb2.GetCallerRequest)
        return from_message(Caller, answer.caller)

    def sign_in(self) -> SessionCredential:
        """Exchanges this client's token for a credential that expires."""
        answer = self._call(self._teams.SignIn, teams_pb2.SignInRequest)
        return from_message(SessionCredential, answer.session)

    def sign_out(self) -> None:
        """Ends the session whose credential this client holds."""
        self._call(self._teams.SignOut, teams_pb2.SignOutRequest)

    def add_team(self, name: str) -> Team:
        """A new team with its token, which can't be read again."""
        answer = self._call(self._teams.CreateTeam, teams_pb2.CreateTeamRequest, name=name)
        return from_message(Team, answer.team)

    def import_teams(
        self, names: Iterable[str], roster: Mapping[str, Mapping[str, str]] | None = None
    ) -> list[Team]:
        """Adds the teams that don't exist yet. Only those come back with a token.

        `roster` gives teams their other columns, by heading, which come back with their grades.
        """
        entries = [
            RosterEntry(team, tuple(RosterCell(*cell) for cell in cells.items()))
            for team, cells in (roster or {}).items()
        ]
        method, request = self._teams.ImportTeams, teams_pb2.ImportTeamsRequest
        return each(Team, self._call(method, request, names=_names(names), roster=entries).teams)

    def preview_import(self, names: Iterable[str]) -> dict[str, bool]:
        """For each team, whether `import_teams` would add it. It refuses what that would."""
        method, request = self._teams.PreviewImport, teams_pb2.PreviewImportRequest
        answer = self._call(method, request, names=_names(names))
        return {team.name: team.is_new for team in answer.teams}

    def teams(self) -> list[Team]:
        return each(Team, self._call(self._teams.ListTeams, teams_pb2.ListTeamsRequest).teams)

    def rotate_token(self, team: str) -> Team:
        """Gives a team a new token, and closes its bots' streams."""
        answer = self._call(self._teams.RotateToken, teams_pb2.RotateTokenRequest, team=team)
        return from_message(Team, answer.team)

    def disable_team(self, team: str, reason: str = "") -> Team:
        """Shuts a team out, and withdraws its entrants."""
        return self._set_disabled(team=team, disabled=True, reason=reason)

    def enable_team(self, team: str) -> Team:
        return self._set_disabled(team=team, disabled=False)

    # Tournaments

    def create_tournament(
        self,
        name: str,
        settings: Settings | None = None,
        *,
        invite: Iterable[str] = (),
        **fields: Any,
    ) -> Tournament:
        """`fields` change `settings`: any of its fields, `rules` by name, or a rule switch."""
        settings = make_settings(settings, **fields)
        return self._tournament_call(
            "CreateTournament", name=name, settings=settings, invite=_names(invite)
        )

    def edit_tournament(
        self, name: str, *, invite: Iterable[str] = (), reason: str = "", **fields: Any
    ) -> Tournament:
        """Changes `fields`, as `create_tournament` takes them. `None` restores a default."""
        for key in fields:
            check_key(key, FIELDS + SWITCHES)
        settings = make_settings(**{key: v for key, v in fields.items() if v is not None})
        edit = {"settings": settings, "fields": list(fields), "invite": _names(invite)}
        return self._tournament_call("EditTournament", tournament=name, reason=reason, **edit)

    def tournament(self, name: str) -> Tournament:
        return self._tournament_call("GetTournament", tournament=name)

    def details(self, name: str) -> TournamentDetails:
        """A tournament with its entrants and the organiser's acts."""
        request = tournaments_pb2.GetTournamentRequest
        answer = self._call(self._tournaments.GetTournament, request, tournament=name)
        return from_message(TournamentDetails, answer)

    def tournaments(self, practice: bool = False) -> list[Tournament]:
        """All tournaments, or all challenges, newest first."""
        method, request = self._tournaments.ListTournaments, tournaments_pb2.ListTournamentsRequest
        found, token = list[Tournament](), ""
        while True:
            page = self._call(
                method, request, practice=practice, page_token=token, formats=[*Format]
            )
            found += each(Tournament, page.tournaments)
            if not (token := page.next_page_token):
                return found

    def enter(
        self, name: str, *bots: str, on_already_in: Callable[[str, str], None] | None = None
    ) -> Tournament:
        """Enters the bots, all or none. The organiser may name a version: "rossi/mine@3".

        `on_already_in` gets each bot for which nothing changed, and the name that it is in under.
        """
        request = tournaments_pb2.EnterBotsRequest
        answer = self._call(self._tournaments.EnterBots, request, tournament=name, bots=bots)
        for bot, entrant in zip(bots, answer.already_in, strict=False):
            if entrant and on_already_in:
                on_already_in(bot, entrant)
        return from_message(Tournament, answer.tournament)

    def withdraw(self, name: str, bot: str, reason: str = "") -> Tournament:
        """Takes a bot out from the next round."""
        return self._tournament_call("WithdrawBot", tournament=name, bot=bot, reason=reason)

    def invite(self, name: str, *teams: str) -> Tournament:
        return self._tournament_call("InviteTeams", tournament=name, teams=teams)

    def start(self, name: str) -> Tournament:
        return self._tournament_call("StartTournament", tournament=name)

    def pause(self, name: str, reason: str = "") -> Tournament:
        """Starts no further job; those under way finish."""
        return self._tournament_call("PauseTournament", tournament=name, reason=reason)

    def resume(self, name: str, reason: str = "") -> Tournament:
        """Ends a pause, and tries held pairings again."""
        return self._tournament_call("ResumeTournament", tournament=name, reason=reason)

    def cancel(self, name: str, reason: str = "") -> Tournament:
        """Stops a tournament for good, keeping what was played."""
        return self._tournament_call("CancelTournament", tournament=name, reason=reason)

    def finish(self, name: str, reason: str = "") -> Tournament:
        """Ends a ladder now. `wait` returns once its last ratings are fitted."""
        return self._tournament_call("FinishTournament", tournament=name, reason=reason)

    def disqualify(self, name: str, bot: str, reason: str = "") -> Tournament:
        """Ranks an entrant last, and forfeits its unplayed matches of this round."""
        return self._tournament_call("DisqualifyBot", tournament=name, bot=bot, reason=reason)

    def replay_round(self, name: str, reason: str = "") -> Tournament:
        """Discards the latest round's matches, and plays its pairings again on new cards."""
        return self._tournament_call("ReplayRound", tournament=name, reason=reason)

    def replay_pairing(self, name: str, pairing: int, reason: str = "") -> Tournament:
        """The same for one pairing of the latest round, by its number there."""
        return self._tournament_call(
            "ReplayPairing", tournament=name, pairing=pairing, reason=reason
        )

    def challenge(
        self,
        bot: str,
        opponent: str,
        boards: int | None = None,
        rules: Rules | str | None = None,
        *,
        private: bool = False,
        **clock: Any,
    ) -> Tournament:
        """Starts unrated practice, as a tournament of one round. `clock`: see `ClockChoice`.

        Only the two teams and the staff can see one that is `private`.
        """
        rules = None if rules is None else make_rules(rules)
        return self._tournament_call(
            "Challenge",
            bot=bot,
            opponent=opponent,
            private=private,
            boards=boards,
            rules=rules,
            clock=make_clock(**clock),
        )

    def watch(
        self, name: str, *, on_outage: Callable[[UnavailableError], None] | None = None
    ) -> Iterator[Tournament]:
        """The tournament now and at each change, until it is over.

        Once it has been seen, a lost server is waited for; `on_outage` is told of each loss.
        """
        method, request = self._tournaments.WatchTournament, tournaments_pb2.WatchTournamentRequest
        # A stream has no deadline, so a plain call first detects a server that never answers.
        # It also pins a recurring event's name to one run.
        name, reachable = self.tournament(name).name, True
        while True:
            try:
                for answer in self._stream(method, request, tournament=name):
                    reachable = True
                    yield (tournament := from_message(Tournament, answer.tournament))
                    if tournament.state.over:
                        return
            except UnavailableError as error:
                if reachable and on_outage:
                    on_outage(error)
                reachable = False
            time.sleep(RETRY_S)

    def wait(self, name: str) -> Tournament:
        """The tournament, once it has finished or been cancelled."""
        return next(seen for seen in self.watch(name) if seen.state.over)

    # Results

    def standings(self, name: str) -> list[Standing]:
        request = results_pb2.GetStandingsRequest
        answer = self._call(self._results.GetStandings, request, tournament=name)
        return each(Standing, answer.standings)

    def pairings(self, name: str, round: int | None = None) -> list[Pairing]:
        """The pairings of a round, counted from 1; by default the latest."""
        request = results_pb2.ListPairingsRequest
        answer = self._call(self._results.ListPairings, request, tournament=name, round=round)
        return each(Pairing, answer.pairings)

    def bracket(self, name: str) -> Bracket:
        """A knockout's ties, played and to come. There are none until it has started."""
        answer = self._call(
            self._results.GetBracket, results_pb2.GetBracketRequest, tournament=name
        )
        return from_message(Bracket, answer)

    def embargo(self, name: str) -> Embargo:
        """For the organiser: how far the play of a knockout under embargo has got."""
        answer = self._call(
            self._results.GetEmbargo, results_pb2.GetEmbargoRequest, tournament=name
        )
        return from_message(Embargo, answer)

    def reveal(self, name: str, *, rest: bool = False) -> list[Tie]:
        """Makes the next tie under embargo public, or all the `rest`, and returns those."""
        request = results_pb2.RevealTiesRequest
        answer = self._call(self._results.RevealTies, request, tournament=name, rest=rest)
        return each(Tie, answer.ties)

    def ratings(
        self,
        rules: Rules | str | None = None,
        partner: str | None = None,
        *,
        anchor: str | None = None,
        current: bool = False,
    ) -> list[Rating]:
        """One pool's ratings, best first; by default the pool of the latest rated tournament.

        The bot `anchor` is held at 1500. `current` leaves out hosted bots' other versions.
        """
        return list(self.rating_list(rules, partner, anchor=anchor, current=current).ratings)

    def rating_list(
        self,
        rules: Rules | str | None = None,
        partner: str | None = None,
        *,
        anchor: str | None = None,
        current: bool = False,
    ) -> RatingList:
        """The same ratings, with their pool and all the others."""
        pool = Pool(make_rules(rules or Rules()), partner) if rules or partner else None
        method, request = self._results.ListRatings, results_pb2.ListRatingsRequest
        answer = self._call(method, request, pool=pool, anchor=anchor, current=current)
        return from_message(RatingList, answer)

    def rating_history(self, bot: str) -> list[RatingPoint]:
        """A bot's rating after each round that it played, oldest first."""
        request = results_pb2.GetRatingHistoryRequest
        answer = self._call(self._results.GetRatingHistory, request, bot=bot)
        return each(RatingPoint, answer.points)

    def log(
        self,
        tournament: str | None = None,
        *,
        bot: str | None = None,
        match_id: str | None = None,
        round: int | None = None,
    ) -> Iterator[dict[str, Any]]:
        """The lines of the match log that meet every condition given, one at a time.

        They are its tournaments and matches, unsigned. `download_log` keeps the signature.
        """
        rest = b""
        for chunk in self._log_chunks(
            tournament=tournament, bot=bot, match_id=match_id, round=round
        ):
            *lines, rest = (rest + chunk.data).split(b"\n")
            yield from map(json.loads, lines)

    def signing_key(self) -> str:
        """The public key, in hex, that the server's logs are signed with."""
        return str(self._call(self._results.GetSigningKey, results_pb2.GetSigningKeyRequest).key)

    def download_log(
        self,
        path: str | os.PathLike[str],
        tournament: str | None = None,
        *,
        bot: str | None = None,
        match_id: str | None = None,
        round: int | None = None,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> int:
        """Saves the log, in gzip if the name ends in .gz, and returns its number of matches.

        `path` changes only once the log is whole. `on_progress` gets matches so far and in all.
        """
        path = Path(path)
        packed = path.suffix.lower() == ".gz"
        with (
            replacing(path) as file,
            gzip.GzipFile(path.name, "wb", 6, file) if packed else nullcontext(file) as sink,
        ):
            return self.write_log(
                sink, tournament, bot=bot, match_id=match_id, round=round, on_progress=on_progress
            )

    def write_log(
        self,
        sink: BinaryIO | gzip.GzipFile,
        tournament: str | None = None,
        *,
        bot: str | None = None,
        match_id: str | None = None,
        round: int | None = None,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> int:
        """Like `download_log`, into a file that is already open."""
        matches = 0
        for chunk in self._log_chunks(
            tournament=tournament, bot=bot, match_id=match_id, round=round, signed=True
        ):
            sink.write(chunk.data)
            matches = chunk.matches_sent
            if on_progress:
                on_progress(matches, chunk.matches_total)
        return matches

    def _set_disabled(self, **fields: Any) -> Team:
        request = teams_pb2.SetTeamDisabledRequest
        return from_message(Team, self._call(self._teams.SetTeamDisabled, request, **fields).team)

    def _log_chunks(self, **fields: Any) -> Iterator[Any]:
        return self._stream(self._results.DownloadLog, results_pb2.DownloadLogRequest, **fields)

    def _tournament_call(self, call: str, /, **fields: Any) -> Tournament:
        """Makes one of the calls that answer with the tournament as it now is."""
        method, request = (
            getattr(self._tournaments, call),
            getattr(tournaments_pb2, f"{call}Request"),
        )
        return from_message(Tournament, self._call(method, request, **fields).tournament)


def _names(names: Iterable[str]) -> list[str]:
    """A lone string is one name, not a list of its letters."""
    return [names] if isinstance(names, str) else list(names)
