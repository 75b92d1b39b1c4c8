"""A tournament's list of committed secrets, and which of them deals each board."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass

ROUND_CAUSE = "round"


@dataclass(frozen=True)
class PairingBoards:
    """Some boards of one pairing."""

    round: int
    pairing: int
    boards: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class CommittedSecret:
    """Takes over from earlier secrets: every round from `from_round` on, and also `boards`."""

    commitment: str
    secret: str | None
    """In hex; None while it is withheld."""
    cause: str
    """The kind of the act that announced it, `create` for the first, or `ROUND_CAUSE`."""
    from_round: int | None
    boards: tuple[PairingBoards, ...] = ()

    def deals(self, round: int, pairing: int, board: int) -> bool:
        return (self.from_round is not None and round >= self.from_round) or any(
            (each.round, each.pairing) == (round, pairing) and board in each.boards
            for each in self.boards
        )


def first_secret(commitment: str, secret: str | None) -> CommittedSecret:
    return CommittedSecret(commitment=commitment, secret=secret, cause="create", from_round=1)


def secret_of(
    secrets: Sequence[CommittedSecret], round: int, pairing: int, board: int
) -> CommittedSecret | None:
    """The latest that deals a board."""
    return next((each for each in reversed(secrets) if each.deals(round, pairing, board)), None)


def round_secret(secret: bytes, round: int) -> bytes:
    """One that can be revealed early: it gives away neither `secret` nor another round's."""
    return hmac.digest(secret, f"round:{round}".encode(), "sha256")
