"""What a restore does to the tables that are not a run's."""

from contextlib import closing

from sqlalchemy import delete, insert, select

from briefing.ids import Edition
from briefing.messages import Trigger
from store import backup
from store.access import acts
from store.access.tables import credentials, users
from store.runs import open_run
from store.schema import open_database
from store.workspace import Workspace

ADMIN = acts.Actor(by="admin", via="console")


def test_users_and_acts_are_carried_over_but_a_revoked_token_does_not_come_back(database, tmp_path, today):
    with database.writing() as tx:
        open_run(tx, Edition(domain="coast", day=today), Trigger(type="manual", time=tx.now))
        tx.db.execute(insert(users).values(name="admin", roles={}, failures=0, created_at=tx.now))
        tx.db.execute(
            insert(credentials).values(id="1", hash="h", kind="token", user="admin", label="", created_at=tx.now)
        )
        acts.record(tx, ADMIN, "pause", None)
    backup.back_up(database, file := tmp_path / "backup.db")

    with closing(open_database(Workspace(home=tmp_path / "elsewhere"))) as new:
        backup.restore(new, file, "operator", set_aside=None)
        with new.reading() as tx:
            assert tx.db.scalars(select(credentials.c.user)).all() == ["admin"]

    with database.writing() as tx:
        tx.db.execute(delete(credentials))
    backup.restore(database, file, "operator", set_aside=tmp_path / "aside.db")
    with database.writing() as tx:
        acts.record(tx, ADMIN, "resume", None)
        assert [each.act for each in acts.newest(tx, None, 9)] == ["resume", "pause"]
        assert (tx.db.scalars(select(users.c.name)).all(), tx.db.execute(select(credentials)).all()) == (["admin"], [])
