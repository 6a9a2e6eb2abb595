"""Rows that the released workspaces happen not to have."""

from contextlib import closing
from datetime import UTC, date, datetime

import pytest
from alembic import command
from sqlalchemy import JSON, Boolean, Date, DateTime, Integer, MetaData, insert, select

from briefing.ids import Edition
from briefing.news import Item
from store import schema, tables
from store.database import Database, database_url
from store.kernel import answers
from store.memory import held_over

DAY = date(2026, 12, 25)
FILLING = {Integer: 1, Boolean: False, JSON: {}, Date: DAY, DateTime: datetime(2026, 12, 25, tzinfo=UTC)}


@pytest.fixture
def upgraded(workspace):
    """Makes a database at schema 0010 with the given rows, filled out with anything, and migrates it."""

    def upgrade(*rows):
        with database.writing() as tx:
            command.upgrade(schema.alembic_config(tx.db), "0010")
            (old := MetaData()).reflect(tx.db)
            for name, row in rows:
                needed = (column for column in old.tables[name].columns if not column.nullable)
                rest = {column.name: filling_for(column) for column in needed}
                tx.db.execute(insert(old.tables[name]).values(rest | row))
        schema.migrate(database)
        return database.writing()

    workspace.state.mkdir(exist_ok=True)
    with closing(Database(database_url(workspace))) as database:
        yield upgrade


def filling_for(column):
    return next((value for kind, value in FILLING.items() if isinstance(column.type, kind)), "x")


def test_an_open_question_gets_a_secret_and_an_answered_one_keeps_its_token(upgraded):
    calls = [("open", "ask", "waiting"), ("answered", "ask", "done"), ("deferred", "action", "waiting")]
    rows = [("script_calls", {"key": key, "slot": key, "kind": kind, "state": state}) for key, kind, state in calls]
    with upgraded(("script_runs", {}), *rows) as tx:
        assert [bool(answers.named(tx, key)) for key, *_ in calls] == [False, True, True]
        token = tx.db.scalar(select(answers.tables.calls.c.token).filter_by(key="open"))
        assert (len(token), answers.named(tx, token).key) == (32, "open")


def test_a_held_item_is_still_held_under_the_key_that_releases_it(upgraded):
    item = Item(url="https://news.example/潮汐", title="Tides", source="https://news.example/feed", publisher="News")
    with upgraded(("held_over_items", {"domain": "coast", "url": item.url, "item": item.model_dump()})) as tx:
        assert held_over.urls_from(tx, Edition(domain="coast", day=DAY)) == {item.url}
        assert tx.db.scalar(select(tables.held_over.c.key)) == held_over._key(item)


def test_a_version_that_a_signal_approved_says_that_the_name_is_unverified(upgraded):
    rows = [
        ("stored_values", {"body": b""}),
        ("settle_scopes", {"id": "coast-2026-12-25"}),
        ("runs", {"id": "coast-2026-12-25.1"}),
    ]
    for number, via in enumerate(("signal", "console"), 1):
        review = {"token": via, "run_id": "coast-2026-12-25.1", "outcome": "approved", "via": via, "version": number}
        version = {"scope": "coast-2026-12-25", "number": number, "authorised_by": "kim"}
        rows += [("domain_reviews", review), ("settle_versions", version)]
    with upgraded(*rows) as tx:
        names = tx.db.exec_driver_sql("SELECT authorised_by FROM settle_versions ORDER BY number").scalars().all()
    assert names == ["kim (unverified)", "kim"]
