import random
from datetime import timedelta

from briefing.ids import Edition
from briefing.news import Item
from nightdesk.acts import editions
from store.memory import held_over


def test_an_item_with_the_longest_address_is_held_and_released(database, today, monkeypatch):
    """Random, since PostgreSQL indexes whatever it can compress to 2,700 bytes."""
    url = f"https://news.example/{random.Random(1).randbytes(1_980).hex()}"
    item = Item(url=url, title="A long way round", source="https://news.example/feed", publisher="News")
    monkeypatch.setattr(held_over, "_runner_up", lambda *_: [item])
    tomorrow = Edition(domain="coast", day=today + timedelta(1))
    with database.writing() as tx:
        run = editions.start(tx, "coast", today)
        held_over.hold(tx, run, "event", "editor")
        assert (held_over.urls_from(tx, run.edition), held_over.items_for(tx, tomorrow)) == ({url}, (item,))
        held_over.release(tx, run, "event")
        assert held_over.items_for(tx, tomorrow) == ()
