"""How well and how fast articles are grouped into events.

    python -m bench.quality.events ARTICLES.jsonl

Each row has `title`, `text`, `event` and `lang`. The events are scored together, and in two halves.
"""

import argparse
import hashlib
import json
import random
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from activities.models.local import Embedder
from briefing.editorial.events.groups import group
from briefing.editorial.text import is_full_article, is_unspaced
from briefing.news import Article
from nightdesk.cli.b_cubed import b_cubed


class Row(NamedTuple):
    title: str
    text: str
    event: str
    lang: str


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [Row(*(row[field] for field in Row._fields)) for row in map(json.loads, lines)]


def as_articles(rows: Sequence[Row]) -> dict[str, Article]:
    """In the rows' order, at addresses that say nothing of it."""
    fetched_at = datetime(2026, 1, 1, tzinfo=UTC)
    urls = (f"https://{hashlib.sha256(str(n).encode()).hexdigest()[:12]}.example/" for n in range(len(rows)))
    return {
        url: Article(
            url=url,
            title=row.title,
            publisher="",
            text=row.text,
            fetched_at=fetched_at,
            basis="page" if is_full_article(row.text) else "summary",
        )
        for url, row in zip(urls, rows, strict=True)
    }


def b_cubed_f1(rows: Sequence[Row]) -> float:
    articles = as_articles(rows)
    labels = {url: row.event for url, row in zip(articles, rows, strict=True)}
    return b_cubed([[labels[url] for url in event.urls] for event in group(articles)]).f1


def halves(rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """The rows of every other event, and the rest."""
    first = set(sorted({row.event for row in rows})[::2])
    return [row for row in rows if row.event in first], [row for row in rows if row.event not in first]


def days(rows: Sequence[Row], events: int, alone: float, count: int) -> Iterator[list[Row]]:
    """Days of so many events, where a share of them keep one article and the rest up to three."""
    chance = random.Random(0)
    reports: dict[str, list[Row]] = {}
    for row in rows:
        reports.setdefault(row.event, []).append(row)
    for _ in range(count):
        drawn = chance.sample(list(reports.values()), min(events, len(reports)))
        yield [
            row for each in drawn for row in chance.sample(each, 1 if chance.random() < alone else min(3, len(each)))
        ]


def summarised(rows: Sequence[Row]) -> list[Row]:
    """With a third of the articles cut to what a feed would give of them."""
    chance = random.Random(0)
    return [
        row._replace(text=row.text[: 70 if is_unspaced(row.text) else 200]) if chance.random() < 1 / 3 else row
        for row in rows
    ]


def enlarged(rows: Sequence[Row], size: int) -> list[Row]:
    """Rounds of the rows. Each respells the rarer words and characters, so it adds events and not just copies."""
    token = re.compile(r"[A-Za-z]+|[\u4e00-\u9fff]")
    common = {each for each, _ in Counter(token.findall(" ".join(row.text for row in rows))).most_common(400)}

    def respelt(text: str, turn: int) -> str:
        def respell(match: re.Match[str]) -> str:
            if match[0] in common:
                return match[0]
            if match[0].isascii():
                return chr(97 + turn % 26) + chr(97 + turn // 26 % 26) + match[0]
            return chr(0x4E00 + (ord(match[0]) + 997 * turn) % 20000)

        return token.sub(respell, text)

    turns = ((rows[n % len(rows)], n // len(rows)) for n in range(size))
    return [row._replace(title=respelt(row.title, turn), text=respelt(row.text, turn)) for row, turn in turns]


def cpu_seconds(rows: Sequence[Row]) -> float:
    articles = as_articles(rows)
    started = time.process_time()
    group(articles)
    return time.process_time() - started


def show_joins(rows: Sequence[Row], model: str) -> None:
    articles = as_articles(rows)
    apart = set(group(articles))
    joined = [event for event in group(articles, embed=Embedder(model, Path.cwd())) if event not in apart]
    print(f"{len(joined)} joins across languages among {len(apart)} events")
    for event in joined:
        print("  ", " | ".join(articles[url].title for url in event.urls))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the grouping of articles into events.")
    parser.add_argument("path", type=Path, help="a JSONL file of {title, text, event, lang} rows")
    parser.add_argument("-n", type=int, default=200, help="time this many articles, and ten times as many")
    parser.add_argument("--embeddings", help="also show the events that this model joins across languages")
    arguments = parser.parse_args()
    rows = read(arguments.path)
    if arguments.embeddings:
        show_joins(rows, arguments.embeddings)

    print("B-cubed F1     all   first    second |   second: mostly alone  4 events  2 events  summaries")
    for language in sorted({row.lang for row in rows}):
        own = [row for row in rows if row.lang == language]
        first, second = halves(own)
        if not second:
            print(f"{language:10} {b_cubed_f1(own):7.3f}")
            continue
        alone, four, two = (
            fmean(map(b_cubed_f1, days(second, *shape))) for shape in ((60, 0.8, 10), (4, 0.5, 100), (2, 0.5, 100))
        )
        whole = f"{b_cubed_f1(own):7.3f} {b_cubed_f1(first):7.3f} {b_cubed_f1(second):9.3f}"
        print(f"{language:10} {whole} | {alone:22.3f} {four:9.3f} {two:9.3f} {b_cubed_f1(summarised(second)):10.3f}")

    # Whole events in a mixed order, so that the small day is like the large one.
    mixed = sorted(rows, key=lambda row: hashlib.sha256(row.event.encode()).digest())
    small, large = (cpu_seconds(enlarged(mixed, size)) for size in (arguments.n, 10 * arguments.n))
    print(f"{arguments.n} articles: {small:.2f} s; {10 * arguments.n}: {large:.2f} s; ratio {large / small:.1f}")


if __name__ == "__main__":
    main()
