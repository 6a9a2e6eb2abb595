"""Holds the SQL that a node runs to the node's permissions, statement by statement."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import event

from briefing.run.contract import GATE_NODE, LAST_NODE, Breach, NodeContract, Permission
from store.database import Transaction

_HARMLESS = re.compile(r"\s*(SELECT|SAVEPOINT|RELEASE|ROLLBACK TO)\b", re.IGNORECASE)
_WRITE = re.compile(r'\s*(INSERT|UPDATE|DELETE)\s+(?:INTO\s+|FROM\s+)?"?(\w+)', re.IGNORECASE)
_ADMINISTERED = ("holds", "established_targets", "users", "credentials")
_OF_RELEASE = ("domain_reviews", "settle_versions", "settle_effects", "settle_effect_log")


@contextmanager
def confined(tx: Transaction, contract: NodeContract, *, may_write: bool) -> Iterator[None]:
    def check(statement: str, **_: object) -> None:
        if _HARMLESS.match(statement):
            return
        if not (write := _WRITE.match(statement)):
            raise Breach.of(contract, "run SQL other than SELECT, INSERT, UPDATE and DELETE")
        verb, table = write[1].upper(), write[2].lower()
        for permission in _needed_to(verb, table):
            if permission not in contract.permissions:
                raise Breach.of(contract, f"use {permission}")
        if table in _OF_RELEASE and not (contract.side_effect or contract.name in (GATE_NODE, LAST_NODE)):
            raise Breach.of(contract, "change a review, a version or a delivery")
        if not may_write:
            raise Breach.of(contract, "write outside its commit")

    event.listen(tx.db, "before_cursor_execute", check, named=True)
    try:
        yield
    finally:
        event.remove(tx.db, "before_cursor_execute", check)


def _needed_to(verb: str, table: str) -> Iterator[Permission]:
    """Beyond the permission by which the node came to be writing at all."""
    if verb == "DELETE":
        yield Permission.DELETE
    if table in _ADMINISTERED or (table == "domain_policies" and verb != "INSERT"):
        yield Permission.ADMIN_POLICY
    if (verb, table) == ("INSERT", "settle_effects"):
        yield Permission.PUBLISH
