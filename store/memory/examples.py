"""The text of each page that a policy gives as an example. It is read once, and outlasts its page."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select

from briefing.news import Example
from store.database import Transaction
from store.tables import example_pages


def already_read(tx: Transaction, domain: str, urls: Sequence[str]) -> dict[str, Example]:
    query = select(example_pages).where(example_pages.c.domain == domain, example_pages.c.url.in_(urls))
    return {row.url: Example.model_validate(row.example) for row in tx.db.execute(query)}


def keep(tx: Transaction, domain: str, examples: Mapping[str, Example]) -> None:
    for url in sorted(examples):  # In one order, so that two editions cannot deadlock.
        tx.add_if_new(example_pages, domain=domain, url=url, example=examples[url].model_dump(mode="json"))
