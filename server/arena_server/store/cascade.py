"""Deleting rows together with all that refer to them."""

from sqlalchemy import ColumnElement, Table, delete, select
from sqlmodel import Session

from arena_server.store.models import Model


def delete_rows(session: Session, model: type[Model], where: ColumnElement[bool]) -> None:
    """Follows the models' foreign keys, so a new table needs no change here."""
    session.flush()
    _delete(session, Model.metadata.tables[str(model.__tablename__)], where)


def _delete(session: Session, table: Table, where: ColumnElement[bool]) -> None:
    for other in reversed(Model.metadata.sorted_tables):
        for key in other.foreign_keys:
            if key.column.table is table:
                _delete(session, other, key.parent.in_(select(key.column).where(where)))
    session.connection().execute(delete(table).where(where))
