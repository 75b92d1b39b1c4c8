"""The site's title, introduction and announcements. No post is ever overwritten or deleted."""

from itertools import starmap

from sqlmodel import Session, col, func, select

from arena.errors import InvalidError, LimitError, NotFoundError
from arena.printable import UNPRINTABLE
from arena.values import Post, PostKind, SiteText
from arena_server.store.models import PostRow, utc_now

# At four bytes a character, all that stands fits in one gRPC message.
MOST_CHARACTERS = {PostKind.TITLE: 80, PostKind.INTRODUCTION: 10_000, PostKind.ANNOUNCEMENT: 4_000}
MOST_ANNOUNCEMENTS = 200

_NUMBERS = select(
    PostRow.id,
    func.row_number().over(partition_by=PostRow.kind, order_by=col(PostRow.id)).label("number"),
).subquery()
_NUMBERED = select(PostRow, _NUMBERS.c.number).join(_NUMBERS, _NUMBERS.c.id == PostRow.id)


def title(session: Session) -> str:
    return _latest(session, PostKind.TITLE)


def announcements(session: Session, most: int = MOST_ANNOUNCEMENTS) -> tuple[Post, ...]:
    """Those that stand, newest first."""
    query = _NUMBERED.where(
        PostRow.kind == PostKind.ANNOUNCEMENT, col(PostRow.retracted_at).is_(None)
    )
    newest = session.exec(query.order_by(col(PostRow.id).desc()).limit(most))
    return tuple(starmap(_describe, newest))


def site_text(session: Session) -> SiteText:
    return SiteText(title(session), _latest(session, PostKind.INTRODUCTION), announcements(session))


def history(session: Session) -> list[Post]:
    return list(starmap(_describe, session.exec(_NUMBERED.order_by(col(PostRow.id)))))


def set_text(session: Session, title: str | None, introduction: str | None, by: str) -> SiteText:
    for kind, text in (PostKind.TITLE, title), (PostKind.INTRODUCTION, introduction):
        if text is not None and (text := _checked(kind, text)) != _latest(session, kind):
            session.add(PostRow(kind=kind, text=text, by=by))
    return site_text(session)


def announce(session: Session, text: str, by: str) -> Post:
    if not (text := _checked(PostKind.ANNOUNCEMENT, text)):
        raise InvalidError("an announcement needs some text.")
    if len(standing := announcements(session)) >= MOST_ANNOUNCEMENTS:
        raise LimitError(
            f"the site holds {MOST_ANNOUNCEMENTS} announcements at most. To take the oldest off, "
            f"run: arena site retract {standing[-1].number}"
        )
    session.add(PostRow(kind=PostKind.ANNOUNCEMENT, text=text, by=by))
    return announcements(session, 1)[0]


def retract(session: Session, number: int, by: str) -> Post:
    ids = sorted(session.exec(select(PostRow.id).where(PostRow.kind == PostKind.ANNOUNCEMENT)))
    if not 1 <= number <= len(ids):
        raise NotFoundError(f"there is no announcement {number}. See: arena site show.")
    if (row := session.get_one(PostRow, ids[number - 1])).retracted_at is None:
        row.retracted_by, row.retracted_at = by, utc_now()
    return _describe(row, number)


def _latest(session: Session, kind: PostKind) -> str:
    query = select(PostRow.text).where(PostRow.kind == kind).order_by(col(PostRow.id).desc())
    return session.exec(query.limit(1)).first() or ""


def _checked(kind: PostKind, text: str) -> str:
    """`text` with Unix line ends, and with spaces for other control characters."""
    if kind is PostKind.TITLE:
        text = " ".join(UNPRINTABLE.sub(" ", text).split())
    else:
        lines = "\n".join(text.splitlines())
        text = UNPRINTABLE.sub(lambda hit: hit[0] if hit[0] in "\n\t" else " ", lines).strip()
    if len(text) > (most := MOST_CHARACTERS[kind]):
        raise InvalidError(f"the {kind} has {len(text):,} characters, and the limit is {most:,}.")
    return text


def _describe(row: PostRow, number: int) -> Post:
    return Post(
        number=number,
        kind=PostKind(row.kind),
        text=row.text,
        by=row.by,
        at=row.at,
        retracted_by=row.retracted_by,
        retracted_at=row.retracted_at,
    )
