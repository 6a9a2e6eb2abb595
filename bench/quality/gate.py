"""How well the gate tells a narrow subject's news from the rest, over a whole file and day by day.

    python -m bench.quality.gate FOLDER/subjects.json [--embeddings MODEL]

A subject is {"name", "articles", "about", "on", "borderline"}. `articles` names a file beside it, whose rows are
{"id", "title", "text", "published"}. Borderline articles are not scored, and all that is in neither list is off.
"""

import argparse
import datetime
import json
import random
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from activities.models.local import Embedder
from briefing.editorial.events.groups import group
from briefing.editorial.events.ranks import choose, rank
from briefing.editorial.subject.gate import gate
from briefing.editorial.text.meaning import Embed
from briefing.news import Article, Event, Example

Subject = Mapping[str, Any]


@cache
def read(path: Path) -> dict[str, Article]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    now = datetime.datetime.now(datetime.UTC)
    articles = (Article(url=address(row.pop("id")), fetched_at=now, **row) for row in rows)
    return {each.url: each for each in articles}


def address(key: str) -> str:
    return f"https://{key}.example/"


@cache
def days(path: Path) -> list[Sequence[Event]]:
    """Each day's events, in order."""
    by_day: dict[str, dict[str, Article]] = {}
    for url, article in read(path).items():
        by_day.setdefault(str(article.published)[:10], {})[url] = article
    return [group(by_day[day]) for day in sorted(by_day)]


def examples_of(urls: Sequence[str], articles: Mapping[str, Article]) -> list[Example]:
    return [Example(title=articles[url].title, text=articles[url].text) for url in urls]


def whole_file(subject: Subject, path: Path, examples: int, embed: Embed | None) -> tuple[float, float]:
    """Average precision and F1, with each article as an event. Examples are drawn at random, and are not scored."""
    articles, on = read(path), sorted(map(address, subject["on"]))
    shown = random.Random(0).sample(on, examples)
    events = [Event(id=url, urls=(url,)) for url in articles]
    judged = gate(events, articles, subject["about"], examples=examples_of(shown, articles), embed=embed)
    unscored = {*shown, *map(address, subject["borderline"])}
    rated = [each for each in (*judged.kept, *(each.event for each in judged.left_out)) if each.id not in unscored]
    relevance, is_on = np.array([each.relevance for each in rated]), np.array([each.id in on for each in rated])
    passed = np.array([each in judged.kept for each in rated])
    precision = fmean(is_on[relevance >= each].mean() for each in relevance[is_on])
    return precision, 2 * (passed & is_on).sum() / (passed.sum() + is_on.sum())


def by_day(subject: Subject, path: Path, learns: bool, embed: Embed | None) -> tuple[int, int, int]:
    """Of each day's three topics at most, those on the subject and those off it, and how many there might have been."""
    articles, on = read(path), set(map(address, subject["on"]))
    borderline = set(map(address, subject["borderline"]))
    right = wrong = possible = 0
    approved: list[str] = []
    for events in days(path):
        examples = examples_of(approved if learns else [], articles)
        day = {url: articles[url] for event in events for url in event.urls}
        kept = gate(events, day, subject["about"], examples=examples, embed=embed).kept
        topics = choose(rank(kept, day), day, 3).kept
        good = [min(on.intersection(event.urls)) for event in topics if on.intersection(event.urls)]
        approved += good
        right += len(good)
        wrong += sum((on | borderline).isdisjoint(event.urls) for event in topics)
        possible += min(3, sum(not on.isdisjoint(event.urls) for event in events))
    return right, wrong, possible


def report(path: Path, embed: Embed | None) -> None:
    print("AP    F1    five examples: AP, F1    topics right, wrong, possible    the same, learning from earlier days")
    table = []
    for subject in json.loads(path.read_text(encoding="utf-8")):
        file = path.parent / subject["articles"]
        row = [figure for examples in (0, 5) for figure in whole_file(subject, file, examples, embed)]
        row += [figure for learns in (False, True) for figure in by_day(subject, file, learns, embed)]
        table.append(row)
        print(*(f"{figure:.2f}" for figure in row[:4]), *row[4:], subject["name"], sep="\t")
    columns = list(zip(*table, strict=True))
    print(*(f"{fmean(column):.2f}" for column in columns[:4]), *map(sum, columns[4:]), "ALL", sep="\t")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the subject gate.")
    parser.add_argument("subjects", type=Path)
    parser.add_argument("--embeddings", help="a model's folder, or its name on the hub")
    arguments = parser.parse_args()
    embed = Embedder(arguments.embeddings, Path.cwd()) if arguments.embeddings else None
    report(arguments.subjects, embed)


if __name__ == "__main__":
    main()
