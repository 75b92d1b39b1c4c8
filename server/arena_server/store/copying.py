"""Moves every row between two databases of one revision, of either kind, in constant memory."""

from sqlalchemy import JSON, Connection, MetaData, Table, func, insert, select

from arena_server.store.models import ServerLockRow

_ROWS_AT_ONCE = 100  # a row of a bot's output can hold a megabyte
_BOOKKEEPING = ("alembic_version", ServerLockRow.__tablename__)


def tables_of(connection: Connection) -> list[Table]:
    """As the database has them, which need not be as this version declares them. Parents first."""
    metadata = MetaData()
    metadata.reflect(connection)
    return [table for table in metadata.sorted_tables if table.name not in _BOOKKEEPING]


def has_rows(connection: Connection) -> bool:
    return any(connection.execute(select(t).limit(1)).first() for t in tables_of(connection))


def copy_rows(source: Connection, target: Connection) -> None:
    """Fills each of the target's tables from the source's table of that name."""
    originals = {table.name: table for table in tables_of(source)}
    for table in tables_of(target):
        for column in table.columns:
            if isinstance(column.type, JSON):  # or NULL would be copied as the text "null"
                column.type.none_as_null = True
        original = originals[table.name]
        query = select(original).order_by(*original.primary_key)
        with source.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
            for some in rows.mappings().partitions():
                target.execute(insert(table), [dict(row) for row in some])
        if target.dialect.name == "postgresql":
            _advance_sequence(target, table)


def _advance_sequence(connection: Connection, table: Table) -> None:
    if (column := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(f'"{table.name}"', column.name)
        connection.execute(select(func.setval(sequence, func.max(column))))
