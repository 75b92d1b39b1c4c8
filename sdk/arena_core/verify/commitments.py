"""Checks a tournament's secrets against their commitments and the acts that announced them."""

import re
from collections.abc import Iterator, Sequence

from arena.plain import to_plain
from arena_core.match_log.lines import LogHeader, reseeding_among
from arena_core.match_log.replay import expect
from arena_core.match_log.validation import InconsistentLogError
from arena_core.referee.plan import commitment_to
from arena_core.referee.secrets import CommittedSecret, first_secret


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
    for each in secrets[1:]:
        _check_announced(header, each)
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
        if each.commitment not in published
    ]


def _reseeded(header: LogHeader) -> Iterator[CommittedSecret]:
    if old := header.reseeding:
        yield CommittedSecret(
            commitment=old.commitment, secret=old.secret, cause="replay", from_round=old.round
        )


def _check_announced(header: LogHeader, secret: CommittedSecret) -> None:
    """An act can deal anew only its own round and later ones."""
    for act in header.acts:
        if act.kind == secret.cause and act.subject.endswith(f" {secret.commitment}"):
            earliest = act.round + bool(secret.boards)
            rounds_fit = secret.from_round in (None, earliest, act.round + 1)
            if rounds_fit and all(each.round == act.round for each in secret.boards):
                return
    raise InconsistentLogError(
        f"no {secret.cause} act announces the commitment {secret.commitment} for its rounds"
    )
