"""What must hold of every log that the season publishes, and between one log and the next."""

import hmac
import json
from collections import Counter
from typing import NamedTuple

from arena.errors import ArenaError
from arena_core.verify.log import verify_log
from tests.chaos.bots import CARELESS


class PublishedLog(NamedTuple):
    """A tournament's log at one moment, and how many restores had come before it."""

    path: object
    header: dict
    matches: list
    restores: int

    @classmethod
    def read(cls, path, restores):
        lines = [json.loads(line) for line in path.read_text().splitlines()]
        return cls(path, lines[0], [line for line in lines if line["type"] == "match"], restores)

    def acts(self, kind):
        return [act for act in self.header["acts"] if act["kind"] == kind]

    def abandoned(self):
        return [each for each in self.header["pairings"] if each["state"] == "abandoned"]


def problems(log, earlier, key):
    """`earlier` has the same tournament's logs, oldest first."""
    found = [
        *unverified(log, earlier, key),
        *miscounted(log, earlier),
        *dealt_again(log, earlier),
        *undeserved_faults(log),
    ]
    return [f"{log.header['name']}: {problem}" for problem in found]


def unverified(log, earlier, key):
    first = [*earlier, log][0].header["commitment"]
    try:
        verify_log(log.path, first, key=key)
    except ArenaError as error:
        yield f"its log doesn't verify: {error}"


def miscounted(log, earlier):
    """Only a restore, or a replay of its round, may take a published match back."""
    for place, times in Counter(map(_place, log.matches)).items():
        if times > 1:
            yield f"the match at {place} is listed {times} times"
    abandoned = {(each["round"], each["pairing"]) for each in log.abandoned()}
    counting = [match for match in log.matches if _place(match)[:2] not in abandoned]
    played = Counter(bot for match in counting for bot in match["entrants"])
    for row in log.header["standings"]:
        if row["matches"] != played[row["bot"]]:
            yield f"{row['bot']} has {row['matches']} matches counted, of {played[row['bot']]}"
    if earlier and (last := earlier[-1]).restores == log.restores:
        replayed = {act["round"] for act in log.acts("replay")[len(last.acts("replay")) :]}
        for match in last.matches:
            if match["round"] not in replayed and match not in log.matches:
                yield f"match {match['id']} was published, and has changed or gone"


def dealt_again(log, earlier):
    """A match that no earlier log had must be on cards that no earlier log gave away."""
    for match in log.matches:
        if any(match in each.matches for each in earlier):
            continue
        if any(match["seed"] == old["seed"] for each in earlier for old in each.matches):
            yield f"match {match['id']} was dealt from a published seed"
        elif any(_gave_away(each, match) for each in earlier):
            yield f"match {match['id']} was dealt from a published secret"


def undeserved_faults(log):
    excused = {CARELESS, *(act["subject"] for act in log.acts("disqualify"))}
    for match in log.matches:
        faults = {
            (match["seats"][play["seat"]], play["fault"])
            for deal in match["deals"]
            for play in deal["plays"]
            if play["fault"]
        }
        if match["forfeit"]:
            losers = [bot for side, bot in enumerate(match["entrants"]) if side != match["winner"]]
            faults |= {(bot, "forfeit") for bot in losers}
        for bot, fault in sorted(faults):
            if bot not in excused:
                yield f"{bot} is charged with {fault} in match {match['id']}"


def _place(match):
    return match["round"], match["pairing"], match["board"], match["half"]


def _gave_away(log, match):
    """Whether the log has the match's secret, and the match can't have been played before it.

    A backup may hold matches that were then discarded or abandoned, and never published.
    """
    unpublished = log.header["discarded"] + log.abandoned()
    attempt = match["attempt"]
    if any(
        (each["round"], each["pairing"], each.get("attempt", attempt))
        == (match["round"], match["pairing"], attempt)
        for each in unpublished
    ):
        return False
    *board, half = _place(match)
    place = ":".join(map(str, [*board, 0 if match["duplicate"] else half, attempt])).encode()
    secrets = [each["secret"] for each in log.header["secrets"] if each["secret"]]
    return any(
        hmac.digest(bytes.fromhex(secret), place, "sha256").hex() == match["seed"]
        for secret in secrets
    )
