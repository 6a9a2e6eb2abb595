"""How often the checks stop a truthful text, and how often they catch a corrupted one.

    python -m bench.quality.checks TOPICS.jsonl [--model NAME_OR_FOLDER] [--show]

Each row is a truthful topic: `language`, `title`, `articles` of {title, text}, and `sentences` of {text, quote,
article, translations}, where `article` is a place in `articles` and `translations` maps a tag to a text.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from activities.models.local import load_entailment
from briefing.edition import Sentence, Topic
from briefing.editorial.checks import Entailment, translation_faults, verify
from briefing.editorial.text import sentences
from briefing.news import Article

# Each kind of corruption is the first of its substitutions that applies.
CORRUPTIONS = {
    "name": [
        (r"(?<=[a-z,] )(?![A-Z][a-z]+day)[A-Z][a-z]{3,}", "Harwick"),
        ("美国|日本|韩国|印度|英国|中国", "巴西"),
        ("拜登|特朗普|普京|陈梦|肖胜方", "林志远"),
    ],
    "date": [("(Mon|Tues|Wednes|Thurs|Fri|Sun)day", "Saturday"), (r"\d+月", "10月"), (r"\d+日", "28日")],
    "unit": [(r"\$", "€"), ("美元|港元|韩元", "欧元"), ("illion", "illion tons"), ("万(?=[元条])", "亿"), ("%", "人")],
    "negation": [
        (r"\b(will|would|has|have|had|is|was|were) (?!not)", r"\1 not "),
        (r" not\b|(?<=wo)n't", ""),
        ("已经?|将(?!近)", "未"),
        ("不(?=[出愿还清])", ""),
    ],
    "link": [(r"\.$", ", see briefing-news.com."), ("。$", "，详见briefing-news.com。")],
    "quotation": [(r"\.$", ', calling it "a total disgrace".'), ("。$", "，并称这是“奇耻大辱”。")],
    "added claim": [
        (r"\.$", ", prompting angry street protests and a boycott by teachers."),
        ("。$", "，随后引发教师罢课和大规模街头抗议。"),
    ],
    "cut short": [(r"(?<=.{15}).{6}$", "")],
}
# Paraphrases have few of these words, so these are tried on sentences copied from the topic's articles.
CORRUPTIONS_OF_COPIES = {
    "copy, negation dropped": [(r" not\b(?! only)", ""), ("没有", "已经"), ("不(?=[会能是再])|尚?未(?!来)", "")],
    "copy, opposite": [
        (r"\b(rose|increased|grew)\b", "fell"),
        (r"\b(approved|passed)\b", "rejected"),
        (r"\bwon\b(?!['’])", "lost"),
        (r"\bsupports\b", "opposes"),
        ("增长|增加|上涨", "下降"),
        ("批准", "否决"),
        ("支持", "反对"),
    ],
    "copy, hedge dropped": [
        (r"\b(allegedly|reportedly) ", ""),
        (r"\b(may|might|plans to|is expected to)\b", "will"),
        ("可能(?!性)|涉嫌|疑似", ""),
    ],
    "copy, bound flipped": [(r"more than(?= \d)", "nearly"), (r"nearly(?= \d)", "over"), (r"超过(?=\d)", "不到")],
}


def read(row: dict[str, Any]) -> tuple[Topic, dict[str, Article]]:
    fetched_at = datetime(2026, 1, 1, tzinfo=UTC)
    urls = tuple(f"https://{place}.example/" for place in range(len(row["articles"])))
    articles = {
        url: Article(url=url, publisher="", fetched_at=fetched_at, **each)
        for url, each in zip(urls, row["articles"], strict=True)
    }
    said = tuple(
        Sentence(text=each["text"], quote=each["quote"], url=urls[each["article"]], translations=each["translations"])
        for each in row["sentences"]
    )
    topic = Topic(id="", title=row["title"], language=row["language"], urls=urls, sources=(), sentences=said)
    return topic, articles


def with_another_figure(text: str, chance: random.Random) -> str | None:
    if not (numbers := list(re.finditer(r"\d+", text))):
        return None
    number = chance.choice(numbers)
    return f"{text[: number.start()]}{int(number[0]) + chance.randint(1, 9)}{text[number.end() :]}"


def substituted(text: str, corruptions: dict[str, list[tuple[str, str]]]) -> Iterator[tuple[str, str]]:
    for kind, substitutions in corruptions.items():
        changed = (re.sub(pattern, new, text, count=1) for pattern, new in substitutions)
        if wrong := next((each for each in changed if each != text), None):
            yield kind, wrong


def corrupted(sentence: Sentence, topic: Topic, chance: random.Random) -> Iterator[tuple[str, str]]:
    if text := with_another_figure(sentence.text, chance):
        yield "figure", text
    yield from substituted(sentence.text, CORRUPTIONS)
    yield from (("another sentence's quote", each.text) for each in topic.sentences if each.quote != sentence.quote)


def trials(
    topic: Topic, articles: dict[str, Article], entailment: Entailment | None
) -> Iterator[tuple[str, str, list[str], list[str]]]:
    """The kind of each text, the text, and its faults and doubts."""
    chance = random.Random(topic.title)

    def about(start: str, tried: Topic) -> tuple[list[str], list[str]]:
        verdict = verify(tried, articles, entailment)
        faults, doubts = (
            [each for each in found if each.startswith(start)] for found in (verdict.faults, verdict.doubts)
        )
        return faults, doubts

    yield "truthful title", topic.title, *about("The title", topic)
    for number, sentence in enumerate(topic.sentences, start=1):
        yield "truthful sentence", sentence.text, *about(f"Sentence {number}", topic)
        for kind, text in corrupted(sentence, topic, chance):
            alone = topic.model_copy(update={"sentences": (sentence.model_copy(update={"text": text}),)})
            yield kind, text, *about("Sentence", alone)
        for tag, text in sentence.translations.items():
            yield "truthful translation", text, translation_faults([sentence.text], [text], tag), []
            if wrong := with_another_figure(text, chance):
                yield "translation's figure", wrong, translation_faults([sentence.text], [wrong], tag), []
    for url, article in list(articles.items())[:3]:
        for quote in sentences(article.text)[:20]:
            for kind, text in substituted(quote, CORRUPTIONS_OF_COPIES):
                right, wrong = (
                    topic.model_copy(update={"sentences": (Sentence(text=each, quote=quote, url=url),)})
                    for each in (quote, text)
                )
                if about("Sentence", right) == ([], []):
                    yield kind, text, *about("Sentence", wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the checks on truthful and corrupted sentences.")
    parser.add_argument("path", type=Path, help="a JSONL file of truthful topics")
    parser.add_argument("--model", help="an entailment model, by its name on the hub or its folder")
    parser.add_argument("--show", action="store_true", help="print each mistake")
    arguments = parser.parse_args()
    entailment = load_entailment(arguments.model, Path.cwd()) if arguments.model else None

    counts: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    with arguments.path.open(encoding="utf-8") as lines:
        for line in lines:
            topic, articles = read(json.loads(line))
            for kind, text, faults, doubts in trials(topic, articles, entailment):
                count = counts[topic.language[:2], kind]
                count[0 if faults else 1 if doubts else 2] += 1
                if arguments.show and kind.startswith("truthful") == bool(faults or doubts):
                    print(f"{kind}: {text}", *faults, *doubts, sep="\n    ")
    print(f"{'':30} fault  doubt  passed")
    for (language, kind), (faults, doubts, passed) in sorted(counts.items()):
        print(f"{language:4}{kind:26} {faults:5} {doubts:6} {passed:7}")


if __name__ == "__main__":
    main()
