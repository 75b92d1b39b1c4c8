"""Checks a tournament's matches and its `tournament` line against each other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from arena.plain import to_plain
from arena.values import BotKind, EntrantStatus, Format, Pairing, PairingState, TournamentState
from arena_core.base.names import kind_of, name_key
from arena_core.formats.interface import RoundInput
from arena_core.formats.length import MOST_BOARDS, MOST_ROUNDS
from arena_core.formats.registry import FORMATS
from arena_core.match_log.lines import LogSelection
from arena_core.match_log.replay import expect, replayed
from arena_core.match_log.validation import (
    InconsistentLogError,
    validated_header,
    validated_plan,
)
from arena_core.referee.plan import MatchPlan, PairingPlan, Timing, dealt_as
from arena_core.referee.record import MatchRecord
from arena_core.referee.secrets import ROUND_CAUSE, secret_of
from arena_core.referee.totals import PairingResult, PairingTotals
from arena_core.verify.commitments import checked_secrets, unconfirmed
from arena_core.verify.consistency import check_consistency, check_seeding
from arena_core.verify.rounds import logged_rounds
from arena_core.verify.stated_doubt import check_doubt, without_doubt
from arena_core.verify.times import check_times

_UNREVEALED = "the seeds from secrets that are not revealed yet"


class TournamentAudit:
    """Made from a `tournament` line; is then shown each match, and finally asked to conclude.

    Every method raises InconsistentLogError or PairingRuleError for what can't be true.
    """

    def __init__(self, data: dict[str, Any], commitments: Sequence[str]) -> None:
        self.checked: list[str] = []
        self.unchecked: list[str] = []
        self._totals: defaultdict[tuple[int, int], PairingTotals] = defaultdict(PairingTotals)
        self._before_extra: defaultdict[tuple[int, int], PairingTotals] = defaultdict(PairingTotals)
        self._seen: defaultdict[tuple[int, int], int] = defaultdict(int)
        """For each pairing, a bit for each of its matches."""
        self._half_seen: dict[tuple[int, int, int], MatchRecord] = {}
        self.header = header = validated_header(data)
        if not 0 < header.settings.boards <= MOST_BOARDS:
            raise InconsistentLogError(f"a pairing can't have {header.settings.boards} boards")
        if not 0 < (header.settings.rounds or 1) <= MOST_ROUNDS:
            raise InconsistentLogError(f"a tournament can't have {header.settings.rounds} rounds")
        for added in (header.settings.more_boards, header.settings.extra_boards or 0):
            if not 0 <= added <= MOST_BOARDS:
                raise InconsistentLogError(f"a pairing can't have {added} further boards")
        self._pairings = {(p.round, p.pairing): p for p in header.pairings}
        self._discarded = {
            (d.round, d.pairing, board, d.attempt) for d in header.discarded for board in d.boards
        }
        self._secrets = checked_secrets(header)
        self._report_secrets(commitments)
        check_consistency(header)
        self._format = FORMATS[header.settings.format]
        if bool(header.settings.against) != (header.settings.format is Format.GRADING):
            raise InconsistentLogError("a grading has baselines, and no other format has")
        for before, paired in logged_rounds(header):
            self._format.check_round(before, paired)
        if header.selection == LogSelection():
            raise InconsistentLogError("the selection names no bot and no match")

    def match(self, data: dict[str, Any]) -> MatchRecord:
        logged = validated_plan(data)
        key = (logged.round, logged.pairing)
        place = f"round {logged.round}, pairing {logged.pairing}, board {logged.board}"
        pairing = self._pairings.get(key)
        if pairing is None or logged.board >= self._most_boards(logged.round) or logged.half > 1:
            raise InconsistentLogError(f"the tournament has no {place}, half {logged.half}")
        if not self._is_selected(pairing, logged):
            raise InconsistentLogError(f"match {logged.id} is not in the log's selection")
        bit = 1 << (2 * logged.board + logged.half)
        if self._seen[key] & bit:
            raise InconsistentLogError(f"{place}, half {logged.half} is in the log twice")
        self._seen[key] |= bit
        self._check_attempt(logged)
        record = replayed(self._planned(pairing, logged), data)
        self._count_board(record)
        timed = [n for n, bot in enumerate(logged.seats) if kind_of(bot) is not BotKind.HOUSE]
        check_times(record.outcome, Timing.of(self.header.settings), timed)
        self._totals[key] += (totals := PairingTotals.of([record]))
        if logged.board < self._boards(logged.round):
            self._before_extra[key] += totals
        return record

    def conclude(self) -> None:
        if self.header.selection is None:
            self._check_results()
        else:
            self._check_selected_results(self.header.selection)
            self.unchecked.append("the standings, and that no match is missing: the log is partial")
        unchecked = list(self._format.audit(logged_rounds(self.header)))
        check_seeding(self.header)
        self.unchecked += unchecked
        if not unchecked:
            self.checked.append("the pairings follow from the seeding and the listed results")

    def _count_board(self, record: MatchRecord) -> None:
        """Adds a board's sweep or split to its pairing's totals, once both matches are in."""
        key, board = (record.plan.round, record.plan.pairing), record.plan.board
        if (other := self._half_seen.pop((*key, board), None)) is None:
            self._half_seen[*key, board] = record
            return
        both = PairingTotals.of([other, record])
        self._totals[key] += PairingTotals(
            split=both.split, first_sweeps=both.first_sweeps, second_sweeps=both.second_sweeps
        )

    def _boards(self, round: int) -> int:
        return self._format.boards(self.header.settings, round, self.header.rounds)

    def _most_boards(self, round: int) -> int:
        extra = self._format.extra_boards(self.header.settings, round, self.header.rounds)
        return self._boards(round) + extra

    def _check_results(self) -> None:
        header = self.header
        by_round = [(b.round, PairingResult(b.bot, None, PairingTotals())) for b in header.byes]
        by_round += [(each.round, self._result(each)) for each in self._finished()]
        results = [result for _, result in sorted(by_round, key=lambda each: each[0])]
        statuses = {entrant.bot: entrant.status for entrant in header.entrants}
        ranked = self._format.rank(statuses, results)
        ranked = list(self._format.allow_for_rounding(ranked, header.standings))
        exact = tuple(map(without_doubt, header.standings))
        expect(to_plain(ranked), to_plain(exact), "standings")
        self.checked.append("every finished pairing has each of its matches once")
        self.checked.append("the standings follow from the matches")
        if exact != header.standings:  # Up to 0.1.1, standings state no doubt.
            check_doubt(header.standings, results)
            self.checked.append("so do their chances and ranges of rank, within sampling error")
        if self._format.stops_early and header.state is TournamentState.FINISHED:
            self._check_ending(results)
        if unfinished := len(header.pairings) - len(self._finished()):
            self.unchecked.append(f"pairings that had not finished: {unfinished}")

    def _check_ending(self, results: Sequence[PairingResult]) -> None:
        header = self.header
        ids = {entrant.bot: number for number, entrant in enumerate(header.entrants)}
        active = frozenset(e.bot for e in header.entrants if e.status is EntrantStatus.ACTIVE)
        if any((act.kind, act.round) == ("disqualify", header.rounds) for act in header.acts):
            self.unchecked.append("why it ended: a disqualification may have come after that")
        elif len(active) >= 2:
            rounds = header.rounds
            end = RoundInput(header.settings, rounds + 1, rounds, ids, active, results)
            self._format.check_ending(end)
            self.checked.append("it ended only when its budget was spent or its places settled")

    def _check_selected_results(self, selection: LogSelection) -> None:
        if selection.match_id is None:
            for pairing in filter(self._is_selected_pairing, self._finished()):
                self._result(pairing)
        elif not self._seen:
            raise InconsistentLogError(f"a match is missing: {selection.match_id}")

    def _is_selected(self, pairing: Pairing, plan: MatchPlan) -> bool:
        if (selection := self.header.selection) and selection.match_id is not None:
            # The id is as it was asked for, perhaps with spaces or leading zeros.
            numbers = (part.lstrip("0") or "0" for part in selection.match_id.strip().split("-"))
            if "-".join(numbers) != plan.id:
                return False
        return self._is_selected_pairing(pairing)

    def _is_selected_pairing(self, pairing: Pairing) -> bool:
        if (selection := self.header.selection) and selection.round not in (None, pairing.round):
            return False
        if selection is None or selection.bot is None:
            return True
        names = (name for bot in pairing.entrants for name in (bot, bot.partition("@")[0]))
        return name_key(selection.bot) in map(name_key, names)

    def _finished(self) -> list[Pairing]:
        return [each for each in self.header.pairings if each.state is PairingState.FINISHED]

    def _result(self, pairing: Pairing) -> PairingResult:
        key = (pairing.round, pairing.pairing)
        place, totals = f"round {pairing.round}, pairing {pairing.pairing}", self._totals[key]
        regular, boards = self._before_extra[key], self._boards(pairing.round)
        if regular.matches == 2 * boards and regular.level:
            boards = self._most_boards(pairing.round)
        elif regular.matches == 2 * boards < totals.matches:
            raise InconsistentLogError(f"{place} has extra boards, though it was not level")
        if totals.matches != 2 * boards or regular.matches != 2 * self._boards(pairing.round):
            seen = self._seen[key]
            board, half = divmod((~seen & (seen + 1)).bit_length() - 1, 2)
            raise InconsistentLogError(f"a match is missing: {place}, board {board}, half {half}")
        expect([totals.first_wins, totals.second_wins], list(pairing.wins), f"{place}: wins")
        first, second = pairing.entrants
        return PairingResult(first, second, totals)

    def _planned(self, pairing: Pairing, logged: MatchPlan) -> MatchPlan:
        header = self.header
        dealing = secret_of(self._secrets, logged.round, logged.pairing, logged.board)
        secret = dealing.secret if dealing else None
        first, second = pairing.entrants
        plan = PairingPlan(
            tournament_id=header.id,
            tournament=header.name,
            round=pairing.round,
            pairing=pairing.pairing,
            entrants=(first, second),
            partner=header.settings.partner,
            duplicate=pairing.duplicate,
            rules=header.settings.rules,
            secret=bytes.fromhex(secret or ""),
            dealt_as=dealt_as(header.settings, pairing.pairing),
        ).match(logged.board, logged.half, logged.attempt)
        if not secret and self._format.continuous and _UNREVEALED not in self.unchecked:
            self.unchecked.append(_UNREVEALED)
        return plan if secret else replace(plan, seed=logged.seed)

    def _check_attempt(self, plan: MatchPlan) -> None:
        """Each attempt has other cards, so none may be passed over without a recorded cause."""
        board = (plan.round, plan.pairing, plan.board)
        if plan.attempt < 1 or (*board, plan.attempt) in self._discarded:
            raise InconsistentLogError(f"attempt {plan.attempt} of this board doesn't count")
        for attempt in range(1, plan.attempt):
            if (*board, attempt) not in self._discarded:
                raise InconsistentLogError(
                    f"attempt {attempt} of this board is not listed as discarded"
                )

    def _report_secrets(self, published: Sequence[str]) -> None:
        self.unchecked += unconfirmed(self._secrets, published)
        if published:
            self.checked.append("the commitment is the published one")
        if all(each.secret for each in self._secrets):
            self.checked.append("the secret fits the commitment, and gives every seed")
        elif any(each.secret and each.cause == ROUND_CAUSE for each in self._secrets):
            self.checked.append("each round that has ended fits its own commitment and secret")
            self.unchecked.append("that those secrets follow from the tournament's, still hidden")
        elif any(each.secret for each in self._secrets):
            self.unchecked.append(_UNREVEALED)
        else:
            self.unchecked.append("the seeds: the secret is revealed when the tournament is over")
