"""What a run knew of an article when it quoted it, for a recheck to compare with."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from briefing.news import Article, Page
from briefing.record import Ref
from briefing.run.inputs import Reading
from briefing.run.rechecks import Baseline, Quotation
from briefing.run.state import CANDIDATES, Candidate
from briefing.sources.identity import url_key
from store import values
from store.database import Transaction


def load(tx: Transaction, quotations: Sequence[Quotation]) -> list[Baseline]:
    @cache
    def candidates(ref: Ref) -> tuple[Candidate, ...]:
        found: tuple[Candidate, ...] = values.load(tx, ref, CANDIDATES.type)
        return found

    loaded = []
    for quotation in quotations:
        candidate = next((each for each in candidates(quotation.candidates) if each.item.url == quotation.url), None)
        keys = candidate.keys if candidate else (url_key(quotation.url),)
        item = next((each.item for each in candidates(quotation.discovered) if set(each.keys) & set(keys)), None)
        item = item and values.load(tx, quotation.reading, Reading).as_now_listed(item, keys)
        article, page_ref, page = values.load(tx, quotation.article, Article), candidate and candidate.page, None
        if page_ref:
            with suppress(values.Pruned):
                page = values.load(tx, page_ref, Page)
        loaded.append(Baseline(quotation, article, keys, item, bool(page_ref) or article.basis == "page", page))
    return loaded
