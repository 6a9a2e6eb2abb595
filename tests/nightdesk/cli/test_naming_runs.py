"""A domain stands for a run only in the commands that show it."""

from datetime import date

from briefing.ids import edition_named
from briefing.run.status import RunStatus
from nightdesk.acts import editions
from store.runs import lock_edition
from tests.workflows.newsroom import on_sqlite


@on_sqlite
def test_show_takes_the_latest_date_review_the_one_that_waits_and_cancel_neither(embedded, database):
    assert "no such run: 'coast'" in embedded("show", "coast", status=2).stderr
    with database.writing() as tx:
        for domain, day in [("coast", 2), ("coast", 1), ("inland", 3)]:
            editions.start(tx, domain, date(2026, 3, day))
    assert embedded.json("show", "coast")["run_id"] == "coast-2026-03-02.1"
    with database.writing() as tx:
        lock_edition(tx, edition_named("coast-2026-03-01")).update(status=RunStatus.WAITING_FOR_HUMAN)
    assert "show coast-2026-03-01.1" in embedded("review", "coast", status=2).stderr
    assert "<domain>-<date>" in embedded("cancel", "coast", status=2).stderr
