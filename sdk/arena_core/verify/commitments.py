"""Checks a tournament's secrets against their commitments and the acts that announced them."""

import re
from collections.abc import Iterator, Sequence

from arena.plain import to_plain
from arena_core.formats.registry import is_continuous
from arena_core.match_log.lines import LogHeader, reseeding_among
from arena_core.match_log.replay import expect
from arena_core.match_log.validation import InconsistentLogError
from arena_core.referee.plan import commitment_to
from arena_core.referee.secrets import (
    ROUND_CAUSE,
    CommittedSecret,
    first_secret,
    round_secret,
    secret_of,
)


def checked_secrets(header: LogHeader) -> tuple[CommittedSecret, ...]:
    """Also of a log from 0.1.1 or earlier, which has no list of them."""
    first = first_secret(header.commitment, header.secret)
    secrets = header.secrets or (first, *_reseeded(header))
    for each in (first, *secrets):
        if not each.secret and header.state.over:
            raise InconsistentLogError("the tournament is over, but its secret is left out")
        if each.secret and not re.fullmatch("([0-9a-fA-F]{2})+", each.secret):
            raise InconsistentLogError("the secret is malformed (it should be hex digits)")
        if each.secret and commitment_to(bytes.fromhex(each.secret)) != each.commitment:
            raise InconsistentLogError("the secret is not the one that was committed to")
    expect(to_plain(first), to_plain(secrets[0]), "secrets[0]")
    if header.secrets:
        reseeding = reseeding_among(secrets, header.rounds)
        expect(to_plain(reseeding), to_plain(header.reseeding), "reseeding")
    drawn = [each for each in secrets if each.cause != ROUND_CAUSE]
    for each in drawn[1:]:
        _check_announced(header, each)
    if len(drawn) < len(secrets):
        _check_derived(header, secrets)
    return secrets


def unconfirmed(secrets: Sequence[CommittedSecret], published: Sequence[str]) -> list[str]:
    """What the published commitments leave open. The first of them is the tournament's own."""
    first, *later = secrets
    if published and published[0] != first.commitment:
        raise InconsistentLogError(f"the commitment is {first.commitment}, not the published one")
    if missing := set(published) - {each.commitment for each in secrets}:
        raise InconsistentLogError(f"no secret has the published commitment {min(missing)}")
    own = [] if published else ["that the commitment is the published one: give --commitment"]
    return own + [
        f"that the commitment {each.commitment} was published at the {each.cause}: "
        "give it as a further --commitment"
        for each in later
        if each.commitment not in published and each.cause != ROUND_CAUSE
    ]


def _reseeded(header: LogHeader) -> Iterator[CommittedSecret]:
    if old := header.reseeding:
        yield CommittedSecret(
            commitment=old.commitment, secret=old.secret, cause="replay", from_round=old.round
        )


def _check_derived(header: LogHeader, secrets: Sequence[CommittedSecret]) -> None:
    """A round's own secret follows from the latest drawn one that would have dealt the round."""
    drawn: list[CommittedSecret] = []
    for each in secrets:
        if each.cause != ROUND_CAUSE:
            drawn.append(each)
            continue
        round = each.from_round or 0
        if not is_continuous(header.settings) or each.boards or not 1 <= round <= header.rounds:
            raise InconsistentLogError(f"round {round} can't have a secret of its own")
        source = secret_of(drawn, round, -1, -1)
        if source and source.secret:
            due = commitment_to(round_secret(bytes.fromhex(source.secret), round))
            if each.commitment != due:
                raise InconsistentLogError(
                    f"the secret of round {round} doesn't follow from the tournament's"
                )


def _check_announced(header: LogHeader, secret: CommittedSecret) -> None:
    """An act can deal anew only the rounds in play and later ones."""
    for act in header.acts:
        if act.kind == secret.cause and act.subject.endswith(f" {secret.commitment}"):
            earliest = act.round + bool(secret.boards)
            rounds_fit = secret.from_round in (None, earliest, act.round + 1)
            earliest_in_play = 1 if is_continuous(header.settings) else act.round
            if rounds_fit and all(earliest_in_play <= b.round <= act.round for b in secret.boards):
                return
    raise InconsistentLogError(
        f"no {secret.cause} act announces the commitment {secret.commitment} for its rounds"
    )
