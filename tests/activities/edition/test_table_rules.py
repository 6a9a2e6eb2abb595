"""Each table declares what a node needs to use it, and what declares nothing is closed."""

import pytest
from sqlalchemy import (
    Column,
    Executable,
    MetaData,
    Table,
    Text,
    column,
    delete,
    func,
    insert,
    literal_column,
    select,
    table,
    text,
    update,
)
from sqlalchemy.schema import DropTable

from activities.edition.permissions import confined
from briefing.run.contract import Breach, NodeContract, Permission, TableRule
from settle.sql import insert_into
from settle.sql.tables import effects, versions
from store.access.tables import users
from store.notices.tables import notices
from store.tables import metadata, policies, runs, sites, stops

WRITER = NodeContract(name="writer", permissions=(Permission.READ_STORE, Permission.WRITE_STORE))
PAUSE = {"kind": "all", "domain": "", "by": "a node"}


def refusal(database, act, contract=WRITER, may_write=True):
    """What the node was not let do, or None."""
    with database.writing() as tx, confined(tx, contract, may_write=may_write):
        try:
            tx.db.execute(act) if isinstance(act, Executable) else act(tx.db)
        except Breach as breach:
            return str(breach).removeprefix(f"the contract of {contract.name} does not let it ")
    return None


def test_every_table_says_whether_nodes_may_use_it():
    assert [name for name, each in metadata.tables.items() if TableRule not in each.info] == []


def test_a_renamed_table_keeps_its_rule(database):
    renamed = stops.to_metadata(MetaData(), name="pauses")
    with database.writing() as tx:
        tx.db.execute(text(f"ALTER TABLE {stops.name} RENAME TO pauses"))
    pause = insert(renamed).values(**PAUSE, at=database.clock())
    administrator = NodeContract(name="administrator", permissions=(Permission.ADMIN_POLICY,))
    assert refusal(database, pause) == "use ADMIN_POLICY"
    assert refusal(database, select(renamed)) is None
    assert refusal(database, pause, administrator) is None


def test_a_table_with_no_rule_is_closed_wherever_a_statement_names_it(database):
    new = Table("new", MetaData(), Column("name", Text))
    with database.writing() as tx:
        new.create(tx.db)
    names = select(new.c.name)
    statements = [
        names,
        insert(new).values(name="x"),
        select(func.count()).select_from(new.alias()),
        select(runs.c.id).where(runs.c.id.in_(names)),
        update(sites).where(sites.c.domain == names.subquery().c.name).values(site_id="x"),
        insert(sites).values([{"domain": "a"}, {"domain": names.scalar_subquery()}]),
    ]
    assert [refusal(database, each) for each in statements] == ["use the table new"] * len(statements)
    assert refusal(database, select(notices)) == "use the table notices"
    # The name of a table that has a rule is not that table.
    assert refusal(database, update(table("sites", column("site_id"))).values(site_id="x")) == "use the table sites"


def test_sql_as_text_is_refused_wherever_it_is(database):
    statements = [
        text("SELECT 1"),
        lambda db: db.exec_driver_sql("SELECT 1"),
        select(runs).where(text("1 = 1")),
        select(literal_column("(SELECT password FROM users)")),
        insert(sites).prefix_with("OR REPLACE").values(domain="a"),
        select(runs).suffix_with("LIMIT 1"),
        DropTable(sites),
    ]
    assert [refusal(database, each) for each in statements] == ["run SQL text"] * len(statements)
    assert refusal(database, select(func.count(), select(1).where(runs.c.number == 1).exists())) is None


def overwrites_a_policy(db):
    row = insert_into(db, policies).values(domain="a", version="b")
    db.execute(row.on_conflict_do_update(index_elements=["domain", "version"], set_={"domain": "c"}))


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("act", "refused"),
    [
        (insert(sites).values(domain="a"), None),
        (delete(sites), "use DELETE"),
        (select(runs.c.id).add_cte(delete(sites).cte()), "use DELETE"),
        (select(users.c.password), "use ADMIN_POLICY"),
        (overwrites_a_policy, "use ADMIN_POLICY"),
        (insert(effects).values(key="a"), "use PUBLISH"),
        (update(versions).values(revoked=False), "change a review, a version or a delivery"),
    ],
)
def test_a_statement_needs_what_its_tables_declare(database, act, refused):
    assert refusal(database, act) == refused


def test_a_query_cannot_write(database):
    assert refusal(database, insert(sites).values(domain="a"), may_write=False) == "write outside its commit"
