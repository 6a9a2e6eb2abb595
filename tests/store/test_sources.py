from datetime import UTC, datetime, timedelta

from briefing.sources import SourceRecord
from store.memory import sources

FEED = "https://gazette.example/feed"
MONDAY, TUESDAY, WEDNESDAY = (datetime(2026, 3, 2, tzinfo=UTC) + timedelta(days) for days in range(3))


def visit(tx, at):
    sources.note_visits(tx, [sources.Note(SourceRecord(domain="coast", url=FEED, first_seen=at, last_seen=at), None)])


def test_an_access_note_gives_way_only_to_a_later_editions(database):
    with database.writing() as tx:
        visit(tx, MONDAY)
        sources.note_access(tx, "coast", {FEED: "barred on Tuesday"}, TUESDAY)
        sources.note_access(tx, "coast", {FEED: "Monday's, corrected late"}, MONDAY)
        sources.note_access(tx, "inland", {FEED: "another domain's"}, WEDNESDAY)
        visit(tx, WEDNESDAY)
        assert sources.source_records(tx, "coast")[FEED].access_note == "barred on Tuesday"

        sources.note_access(tx, "coast", {FEED: None}, WEDNESDAY)
        assert sources.source_records(tx, "coast")[FEED].access_note is None
