"""What is flagged as a disagreement in real events, and how many planted ones are found.

    python -m bench.quality.disagreements ARTICLES.jsonl

Each row has `title`, `text`, `event` and `lang`. To plant a disagreement, a figure that a topic shares with another
of its reports is raised by a third throughout that report. The rules were developed on every other event, in order of
language and label, and the rest are held out.
"""

import argparse
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from briefing.edition import Topic
from briefing.editorial.checks import disagreements
from briefing.editorial.checks.figures import Bound, figures_in
from briefing.editorial.topics.quoted import compose
from briefing.news import Article, Event


def read(path: Path) -> list[dict[str, Article]]:
    events: dict[tuple[str, str], dict[str, Article]] = defaultdict(dict)
    with path.open(encoding="utf-8") as lines:
        for place, row in enumerate(map(json.loads, lines)):
            url = f"https://p{place}.example/"
            events[row["lang"], row["event"]][url] = Article(
                url=url, title=row["title"], publisher=f"P{place}", text=row["text"], fetched_at=datetime.now(UTC)
            )
    return [events[label] for label in sorted(events)]


def planted(topic: Topic, articles: dict[str, Article]) -> Iterator[dict[str, Article]]:
    for sentence in topic.sentences:
        for figure in figures_in(sentence.text):
            digits = re.search(r"\d[\d,]*", figure.written)
            if not digits or not figure.firm or figure.is_year or figure.bound is Bound.OVER or figure.value < 10:
                continue
            number, raised = re.compile(rf"(?<![\d.,]){digits[0]}(?!\d)"), int(digits[0].replace(",", "")) * 4 // 3 + 1
            for url, other in articles.items():
                if url != sentence.url and figure.written in other.text and number.search(other.text):
                    changes = {key: number.sub(str(raised), getattr(other, key)) for key in ("title", "text")}
                    yield articles | {url: other.model_copy(update=changes)}
                    break


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the flags for reports that disagree on a figure.")
    parser.add_argument("path", type=Path, help="a JSONL file of {title, text, event, lang} rows")
    events = read(parser.parse_args().path)

    counts: dict[str, Counter[str]] = {"developed": Counter(), "held out": Counter()}
    for place, articles in enumerate(events):
        part = "held out" if place % 2 else "developed"
        topic = compose(Event(id="", urls=tuple(articles)), articles)
        flags = disagreements(topic, articles)
        for flag in flags:
            print(f"{part}: {topic.title}\n    {flag}")
        found = [bool(set(disagreements(topic, each)) - set(flags)) for each in planted(topic, articles)]
        counts[part].update(topics=1, flagged=bool(flags), planted=len(found), found=sum(found))
    for part, count in counts.items():
        print(part, dict(count))

    crowd = dict([pair for articles in events for pair in articles.items()][-500:])
    topic = compose(Event(id="", urls=tuple(events[-1])), crowd)
    started = time.process_time()
    disagreements(topic.model_copy(update={"urls": tuple(crowd), "title": "12 dead"}), crowd)
    print(f"An event of {len(crowd)} articles: {time.process_time() - started:.2f} s")


if __name__ == "__main__":
    main()
