"""Holds the SQL that a node runs to the node's permissions, statement by statement.

Each table declares its own `TableRule`. What cannot be judged is refused: a table with no rule, and SQL as text.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql.dml import OnConflictDoUpdate as PostgresqlUpsert
from sqlalchemy.dialects.sqlite.dml import OnConflictDoUpdate as SqliteUpsert
from sqlalchemy.engine.interfaces import ExecutionContext

from briefing.phrases import Phrase
from briefing.run.contract import GATE_NODE, LAST_NODE, Breach, NodeContract, Permission, TableRule
from store.database import Transaction

# Where a statement keeps text that `get_children` does not show.
_TEXT_ATTRIBUTES = ("_prefixes", "_suffixes", "_hints", "_statement_hints")


@contextmanager
def confined(tx: Transaction, contract: NodeContract, *, may_write: bool) -> Iterator[None]:
    def check(context: ExecutionContext, **_: object) -> None:
        statement = context.compiled.statement if context.compiled else None
        if not isinstance(statement, sa.ClauseElement):
            raise Breach.of(contract, Phrase("run SQL text"))
        _check_statement(statement, contract, may_write)

    # This event, unlike `before_execute`, is also raised for text that goes straight to the driver.
    sa.event.listen(tx.db, "before_cursor_execute", check, named=True)
    try:
        yield
    finally:
        sa.event.remove(tx.db, "before_cursor_execute", check)


def _check_statement(statement: sa.ClauseElement, contract: NodeContract, may_write: bool) -> None:
    parts = _parts_of(statement)
    if not isinstance(statement, sa.SelectBase | sa.Insert | sa.Update | sa.Delete) or any(map(_is_text, parts)):
        raise Breach.of(contract, Phrase("run SQL text"))
    for table in (part for part in parts if isinstance(part, sa.TableClause)):
        _require(contract, _rule_of(table, contract).read)
    # A write can be nested in a query, as a common table expression.
    for write in (part for part in parts if isinstance(part, sa.Insert | sa.Update | sa.Delete)):
        rule = _rule_of(write.table, contract)
        if isinstance(write, sa.Delete):
            _require(contract, Permission.DELETE)
        _require(contract, rule.insert if isinstance(write, sa.Insert) else rule.update)
        if any(isinstance(part, PostgresqlUpsert | SqliteUpsert) for part in write.get_children()):
            _require(contract, rule.update)
        if rule.of_release and not (contract.side_effect or contract.name in (GATE_NODE, LAST_NODE)):
            raise Breach.of(contract, Phrase("change a review, a version or a delivery"))
        if not may_write:
            raise Breach.of(contract, Phrase("write outside its commit"))


def _require(contract: NodeContract, permission: Permission | None) -> None:
    if permission and permission not in contract.permissions:
        raise Breach.of(contract, Phrase("use {permission}", permission))


def _rule_of(table: sa.ClauseElement, contract: NodeContract) -> TableRule:
    rule = table.info.get(TableRule) if isinstance(table, sa.Table) else None
    if not isinstance(rule, TableRule):
        raise Breach.of(contract, Phrase("use the table {table}", table.description))
    return rule


def _is_text(part: sa.ClauseElement) -> bool:
    if isinstance(part, sa.ColumnClause) and part.is_literal:
        return not (part.name == "*" or part.name.isdigit())  # SQLAlchemy writes `count(*)` and `SELECT 1` this way.
    return isinstance(part, sa.TextClause) or any(getattr(part, name, None) for name in _TEXT_ATTRIBUTES)


def _parts_of(statement: sa.ClauseElement) -> list[sa.ClauseElement]:
    """All that is in it at any depth. SQLAlchemy's own walk leaves out a column's table and the rows of an INSERT."""
    found: dict[int, sa.ClauseElement] = {}
    waiting: list[Any] = [statement]
    while waiting:
        part = waiting.pop()
        if not isinstance(part, sa.ClauseElement) or id(part) in found:
            continue
        found[id(part)] = part
        waiting += part.get_children()
        if isinstance(part, sa.ColumnClause):
            waiting.append(part.table)
        if isinstance(part, sa.Insert):
            for row in (row for rows in part._multi_values for row in rows):
                waiting += row.values() if isinstance(row, dict) else row
    return list(found.values())
