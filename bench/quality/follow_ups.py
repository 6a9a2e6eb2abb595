"""Whether what was published is known when it comes again, and other news is let through.

    python -m bench.quality.follow_ups ARTICLES.jsonl

The rows are those of events.py. Every event of a half is published without its last article, and then articles are
offered one at a time. A report of the same event may truly add facts, so that row is not expected to reach 100%.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from bench.quality.events import Row, as_articles, halves, read
from briefing.editorial.events.stories import KnownEvent, link, remember
from briefing.editorial.text import is_unspaced, sentences
from briefing.news import Event, Selection


def published(rows: Sequence[Row]) -> KnownEvent:
    articles = as_articles(rows)
    return remember(Event(id=rows[0].event, urls=tuple(articles)), articles)


def offer(rows: Sequence[Row], known: Sequence[KnownEvent]) -> Selection:
    articles = as_articles(rows)
    return link([Event(id=str(n), urls=(url,)) for n, url in enumerate(articles)], articles, known)


def trials(own: Sequence[Row], others: Sequence[Row]) -> tuple[list[KnownEvent], dict[str, list[Row]]]:
    reports: dict[str, list[Row]] = {}
    for row in own:
        reports.setdefault(row.event, []).append(row)
    events = [rows for rows in reports.values() if len(rows) > 1]
    firsts = [rows[0] for rows in events]
    return [published(rows[:-1]) for rows in events], {
        "the same article": firsts,
        "under another outlet's headline": [rows[0]._replace(title=rows[-1].title) for rows in events],
        "with a credit and a notice first": [row._replace(text=f"{_notice(row)}\n{row.text}") for row in firsts],
        "without its first two sentences": [row._replace(text="\n".join(sentences(row.text)[2:])) for row in firsts],
        "as a summary": [row._replace(text=f"{row.text[: 70 if is_unspaced(row.text) else 200]}…") for row in firsts],
        "another report of the event": [rows[-1] for rows in events],
        "a report of another event": list(others),
    }


def _notice(row: Row) -> str:
    if is_unspaced(row.text):
        return "本文转载自合作媒体，已获授权。\n点击上方蓝字，每天早上7点收到我们的推送。"
    return "This story is republished by permission of our partner.\nJoin 40,000 readers who get our morning email."


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the memory of what was published.")
    parser.add_argument("path", type=Path, help="a JSONL file of {title, text, event, lang} rows")
    parser.add_argument("--fitted", action="store_true", help="publish the fitted half and not the held-out one")
    arguments = parser.parse_args()
    rows = read(arguments.path)
    print(f"{'':37} offered  left out  doubted  follow-up    new")
    for language in sorted({row.lang for row in rows}):
        fitted, held_out = halves([row for row in rows if row.lang == language])
        known, offers = trials(fitted, held_out) if arguments.fitted else trials(held_out, fitted)
        for name, offered in offers.items():
            selection = offer(offered, known)
            doubted = sum(bool(event.doubt) for event in selection.kept)
            new = sum(event.follows is None for event in selection.kept)
            counts = len(selection.left_out), doubted, len(selection.kept) - doubted - new, new
            print(f"{language:3} {name:33} {len(offered):7}", "{:9} {:8} {:10} {:6}".format(*counts))


if __name__ == "__main__":
    main()
