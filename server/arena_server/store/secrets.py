"""A tournament's secrets: the one that it was created with, and those drawn later."""

from collections.abc import Collection, Iterable, Sequence
from secrets import token_bytes

from sqlmodel import Session, col, select

from arena.plain import from_plain, to_plain
from arena.values import TournamentState
from arena_core.referee.plan import commitment_to
from arena_core.referee.secrets import (
    ROUND_CAUSE,
    CommittedSecret,
    PairingBoards,
    first_secret,
    round_secret,
)
from arena_server.store.models import SecretRow, TournamentRow


def draw(
    session: Session,
    row: TournamentRow,
    cause: str,
    from_round: int | None,
    boards: Sequence[PairingBoards] = (),
) -> str:
    """Adds a secret, for boards of which none is stored or claimed.

    Returns the words that must end the subject of an act of the kind `cause`.
    """
    drawn = SecretRow(
        tournament_id=row.id,
        secret=token_bytes(32),
        cause=cause,
        from_round=from_round,
        boards_json=to_plain(boards),
    )
    session.add(drawn)
    return f"under the new commitment {commitment_to(drawn.secret)}"


def derive(session: Session, row: TournamentRow) -> None:
    """Gives the latest round a secret of its own, from the one that would have dealt it."""
    drawn = select(SecretRow.secret).where(
        SecretRow.tournament_id == row.id, ~col(SecretRow.revealed)
    )
    drawn = drawn.where(SecretRow.cause != ROUND_CAUSE, col(SecretRow.from_round) <= row.round)
    source = session.exec(drawn.order_by(col(SecretRow.id).desc()).limit(1)).first() or row.secret
    session.add(
        SecretRow(
            tournament_id=row.id,
            secret=round_secret(source, row.round),
            cause=ROUND_CAUSE,
            from_round=row.round,
            boards_json=[],
        )
    )


def reveal_rounds(session: Session, row: TournamentRow, but: Collection[int]) -> None:
    """Publishes each round's own secret, except for the rounds that may still deal."""
    query = select(SecretRow).where(SecretRow.tournament_id == row.id, ~col(SecretRow.revealed))
    for each in session.exec(query.where(SecretRow.cause == ROUND_CAUSE)).all():
        each.revealed = each.from_round not in but


def published(
    session: Session, row: TournamentRow, rounds: Collection[int] | None = None
) -> tuple[CommittedSecret, ...]:
    """All of them, oldest first, with what anyone may know of each.

    With `rounds`, the other rounds' own secrets are left out.
    """
    query = select(SecretRow).where(SecretRow.tournament_id == row.id).order_by(col(SecretRow.id))
    if rounds is not None:
        wanted = col(SecretRow.from_round).in_(rounds)
        query = query.where(wanted | (col(SecretRow.cause) != ROUND_CAUSE))
    return _published(row, session.exec(query))


def published_by_id(
    session: Session, rows: Sequence[TournamentRow]
) -> dict[int, tuple[CommittedSecret, ...]]:
    """What `published` gives for each tournament, in one query."""
    later = {row.id: list[SecretRow]() for row in rows}
    query = select(SecretRow).where(col(SecretRow.tournament_id).in_(later))
    for each in session.exec(query.order_by(col(SecretRow.id))):
        later[each.tournament_id].append(each)
    return {row.id: _published(row, later[row.id]) for row in rows}


def with_later(session: Session, tournament_ids: Collection[int]) -> set[int]:
    """Those of the tournaments that have any secret besides their own."""
    has_any = select(SecretRow.id).where(SecretRow.tournament_id == TournamentRow.id).exists()
    among = col(TournamentRow.id).in_(tournament_ids)
    return set(session.exec(select(TournamentRow.id).where(among, has_any)))


def own(session: Session, row: TournamentRow, round: int) -> CommittedSecret | None:
    """What anyone may know of the secret that this round alone has, if it has one."""
    found = [each for each in published(session, row, [round]) if each.cause == ROUND_CAUSE]
    return found[-1] if found else None


def of_round(session: Session, row: TournamentRow, round: int) -> tuple[CommittedSecret, ...]:
    """The later ones that may deal a board of this round, oldest first, with none withheld."""
    later = select(SecretRow).where(SecretRow.tournament_id == row.id)
    whole = later.where(col(SecretRow.from_round) <= round).order_by(col(SecretRow.id).desc())
    if base := session.exec(whole.limit(1)).first():
        later = later.where(SecretRow.id >= base.id)
    later = later.where(
        (col(SecretRow.cause) != ROUND_CAUSE) | (col(SecretRow.from_round) == round)
    )
    found = session.exec(later.order_by(col(SecretRow.id)))
    return tuple(_described(each, shown=True) for each in found)


def _published(row: TournamentRow, later: Iterable[SecretRow]) -> tuple[CommittedSecret, ...]:
    over = TournamentState(row.state).over
    first = first_secret(commitment_to(row.secret), row.secret.hex() if over else None)
    return first, *(_described(each, shown=over or each.revealed) for each in later)


def _described(row: SecretRow, *, shown: bool) -> CommittedSecret:
    return CommittedSecret(
        commitment=commitment_to(row.secret),
        secret=row.secret.hex() if shown else None,
        cause=row.cause,
        from_round=row.from_round,
        boards=tuple(from_plain(PairingBoards, each) for each in row.boards_json),
    )
