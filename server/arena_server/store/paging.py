"""Long lists, a numbered page at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlmodel import Session, func, select
from sqlmodel.sql.expression import Select, SelectOfScalar

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class PageRequest:
    """Which page, counting from 1, and how long pages are."""

    number: int
    size: int

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    paging: PageRequest
    total: int

    @property
    def pages(self) -> int:
        return max(1, -(-self.total // self.paging.size))

    def map(self, change: Callable[[T], U]) -> "Page[U]":
        return Page([change(item) for item in self.items], self.paging, self.total)


def cut(items: Sequence[T], paging: PageRequest) -> Page[T]:
    return Page(items[paging.start : paging.start + paging.size], paging, len(items))


def fetch(
    session: Session, query: Select[Any] | SelectOfScalar[Any], paging: PageRequest
) -> Page[Any]:
    """One page of an ordered query."""
    total = session.exec(select(func.count()).select_from(query.order_by(None).subquery())).one()
    rows = session.exec(query.offset(paging.start).limit(paging.size)).all()
    return Page(rows, paging, total)
