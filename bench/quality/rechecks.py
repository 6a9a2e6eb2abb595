"""How often a recheck finds what is not there, and misses what is. The changes are model-made, the pages real.

    python -m bench.quality.rechecks PAGES ARTICLES [--show]

PAGES is a folder of saved news pages, as `NAME.html.gz`. ARTICLES has `{title, text}` rows, one to a line, each of
which is put into a plain page. The first, the middle and the last quotable sentence of each article are its quotes.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from datetime import UTC, datetime
from html import escape
from pathlib import Path

from lxml import etree

from activities.rechecks.readings import reading_of
from activities.web.pages import read_page
from activities.web.response import Response
from activities.web.text import parse_html, text_of
from briefing.editorial.text import is_full_article, is_unspaced, sentences
from briefing.editorial.topics.quotable import quotable_sentences
from briefing.news import Article
from briefing.sources.rechecks import ArticleReading, finding_in

URL = "https://news.example/world/story"
NOW = datetime(2026, 3, 2, tzinfo=UTC)
CONSENT = (
    "Wir und ausgewählte Dritte speichern Kennungen auf Ihrem Gerät und werten sie aus, um Anzeigen und Inhalte "
    "anzupassen und deren Erfolg zu messen. Mit einem Klick auf den Knopf erlauben Sie das für alle genannten Zwecke. "
    "Sie können Ihre Wahl jederzeit am Ende jeder Seite ändern, ohne dass Ihnen daraus ein Nachteil entsteht. Manche "
    "Anbieter verarbeiten Daten außerhalb der Union."
)
TEASERS = "".join(
    f"<h3><a href='/{number}'>{label}Library opens a reading room in district {number}</a></h3><p>It has desks.</p>"
    for number, label in enumerate(["", "Correction: ", "Retracted: ", ""])
)
CORRECTIONS = {False: "Correction: We gave the wrong day for the meeting.", True: "更正：會議日期誤植，謹此致歉。"}
RETRACTIONS = {False: "This story has been retracted by the editors.", True: "本文因查證不足，已撤回。"}

Case = tuple[str, str | None, str]
"""A change's name, the kind of finding that it should give, and the page after it."""


def plain_page(title: str, body: str) -> str:
    head = f"<head><title>{escape(title)}</title></head>"
    return f"<html>{head}<body><article><h1>{escape(title)}</h1>{body}</article></body></html>"


def read(html: str, headline: str = "") -> ArticleReading:
    page = read_page(Response(URL, "text/html; charset=utf-8", html.encode(), NOW))
    return reading_of(page, URL, headline or page.title)


class Original:
    """A page, with ways to change it."""

    def __init__(self, html: str, quotes: list[str]) -> None:
        self.tree, self.quotes = parse_html(html), quotes

    def with_text(self, old: str, new: str) -> str:
        tree = deepcopy(self.tree)
        for element in tree.iter():
            element.text = element.text and element.text.replace(old, new)
            element.tail = element.tail and element.tail.replace(old, new)
        return self._html(tree)

    def with_markup(self, markup: str, *, in_article: bool) -> str:
        tree = deepcopy(self.tree)
        added = parse_html(f"<body>{markup}").find("body")[0]
        if in_article:
            self._paragraph(tree, self.quotes[-1]).addnext(added)
        else:
            tree.find("body").append(added)
        return self._html(tree)

    def cut_short(self, prompt: str) -> str:
        tree = deepcopy(self.tree)
        hidden = self._paragraph(tree, self.quotes[0]).xpath("following::p | following::li | following::blockquote")
        for element in hidden:
            element.clear()
        if hidden:
            hidden[0].text = prompt
        return self._html(tree)

    def _paragraph(self, tree: etree._Element, quote: str) -> etree._Element:
        return next(each for each in tree.iter("p") if quote in (each.text or ""))

    def _html(self, tree: etree._Element) -> str:
        return etree.tostring(tree, method="html", encoding="unicode")


def cases(page: Original, before: ArticleReading, other: ArticleReading) -> Iterator[Case]:
    """`other` is another article, whose sentences stand for an update."""
    quote, is_chinese = page.quotes[len(page.quotes) // 2], is_unspaced(before.text)
    update = "".join(f"<p>{escape(line)}</p>" for line in other.text.splitlines())
    yield "nothing", None, page.with_text(quote, quote)
    yield "a new sidebar", None, page.with_markup(f"<div>{TEASERS}</div>", in_article=False)
    yield "typography", None, page.with_text(quote, re.sub("[“”「」]", '"', quote).replace(" ", "\xa0 "))
    yield "added paragraphs", None, page.with_markup(f"<div>{update}</div>", in_article=True)
    yield (
        "a link to report errors",
        None,
        page.with_markup("<p><a href='/e'>Report a correction</a></p>", in_article=True),
    )
    yield "a paywall in French", None, page.cut_short("La suite est réservée aux abonnés.")
    yield "a consent page in German", None, plain_page("Ihre Wahl", f"<p>{CONSENT}</p><button>Ja</button>")
    yield "a removed quote", "quote_gone", page.with_text(quote, "")
    middle = len(quote) // 2 if is_chinese else quote.find(" ", len(quote) // 3)
    denial = "並未" if is_chinese else " not"
    yield "a denial put in", "quote_changed", page.with_text(quote, quote[:middle] + denial + quote[middle:])
    for figured in [each for each in page.quotes if re.search(r"\d", each)][:1]:
        changed = re.sub(r"\d", lambda digit: str((int(digit[0]) + 1) % 10), figured, count=1)
        yield "a changed figure", "quote_changed", page.with_text(figured, changed)
    yield (
        "a correction in the text",
        "corrected",
        page.with_markup(f"<p>{CORRECTIONS[is_chinese]}</p>", in_article=True),
    )
    box = f"<aside class='note'>{RETRACTIONS[is_chinese]}</aside>"
    yield "a retraction in a box", "retracted", page.with_markup(box, in_article=False)
    yield "a section page", "article_gone", plain_page("World", TEASERS)


def quotes_of(html: str, reading: ArticleReading) -> list[str]:
    """Only of sentences with no markup in them, which can be edited as text."""
    article = Article(url=URL, title=reading.headline, publisher="", text=reading.text, fetched_at=NOW)
    openings = "\n".join(each.text or "" for each in parse_html(html).iter("p") if text_of(each))
    found = [each.text for each in quotable_sentences(article) if each.text in openings]
    found = [each for each in found if reading.visible.count(each) == 1]
    return [found[0], found[len(found) // 2], found[-1]] if len(found) >= 3 else []


def measure(name: str, pages: list[str], show: bool) -> None:
    readings = [read(html) for html in pages]
    tried, wrong, other_kind = Counter[str](), Counter[str](), Counter[str]()
    for place, (html, before) in enumerate(zip(pages, readings, strict=True)):
        if not is_full_article(before.text) or not (quotes := quotes_of(html, before)):
            continue
        pruned = ArticleReading(headline=before.headline, text=before.text)
        for change, expected, changed in cases(Original(html, quotes), before, readings[place - 1]):
            now = read(changed, before.headline)
            for label, old in ((change, before), (f"{change}, with the old page pruned", pruned)):
                finding = finding_in(old, quotes, now)
                is_wrong = (finding is None) != (expected is None)
                tried[label] += 1
                wrong[label] += is_wrong
                other_kind[label] += bool(finding and expected and finding.kind != expected)
                if show and is_wrong:
                    print(f"  {place} {label}: {finding.passages if finding else quotes[1]}"[:400])
    print(name)
    for label, number in tried.items():
        print(f"  {label}: {wrong[label]} wrong of {number}, {other_kind[label]} found as another kind")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--show", action="store_true", help="print each wrong answer")
    parser.add_argument("--every", type=int, default=1, help="take only one in so many of ARTICLES")
    given = parser.parse_args()
    saved = [gzip.decompress(path.read_bytes()).decode() for path in sorted(given.pages.glob("*.html.gz"))]
    measure("Saved pages", saved, given.show)
    rows = [json.loads(line) for line in given.articles.read_text().splitlines()][:: given.every]
    bodies = ["".join(f"<p>{escape(each)}</p>" for each in sentences(row["text"])) for row in rows]
    measure("Articles", [plain_page(row["title"], body) for row, body in zip(rows, bodies, strict=True)], given.show)


if __name__ == "__main__":
    main()
