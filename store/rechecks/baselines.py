"""What a run knew of an article when it quoted it, for a recheck to compare with."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from briefing.news import Article, Page
from briefing.run.rechecks import Baseline, Quotation
from briefing.run.state import BACKLOG, CANDIDATES, DISCOVERED, READING, RunState
from store import values
from store.database import Transaction
from store.runs import checkpoints


def load(tx: Transaction, quotations: Sequence[Quotation]) -> list[Baseline]:
    by_text = defaultdict(list)
    for quotation in quotations:
        by_text[quotation.run_id, quotation.checkpoint].append(quotation)
    loaded: list[Baseline] = []
    for (run_id, number), its_quotations in by_text.items():
        if checkpoint := checkpoints.numbered(tx, run_id, number):
            loaded += _of_one_text(tx, checkpoint.state, its_quotations)
    return loaded


def _of_one_text(tx: Transaction, state: RunState, quotations: Sequence[Quotation]) -> Iterator[Baseline]:
    reading, backlog = values.load_slot(tx, state, READING), values.load_slot_if_written(tx, state, BACKLOG) or {}
    candidates = {each.item.url: each for each in values.load_slot(tx, state, CANDIDATES)}
    # A candidate has taken its page's address and headline, which its source may never have listed.
    listed = {key: each.item for each in values.load_slot(tx, state, DISCOVERED) for key in each.keys}
    for quotation in quotations:
        origin = backlog.get(quotation.url) or candidates[quotation.url]
        item = origin.item
        if quotation.url not in backlog:
            item = next((listed[key] for key in origin.keys if key in listed), item)
        article, page = values.load(tx, quotation.article, Article), None
        if origin.page:
            with suppress(values.Pruned):
                page = values.load(tx, origin.page, Page)
        yield Baseline(
            quotation=quotation,
            article=article,
            keys=origin.keys,
            item=reading.as_now_listed(item, origin.keys),
            had_a_page=origin.page is not None,
            # An article of the backlog may have been read again, and that page is not kept.
            page=page if page and page.fetched_at >= article.fetched_at else None,
        )
