"""How often the checks stop a sentence that is copied from its article, and how often they catch one that is corrupted.

    python -m bench.quality.checks ARTICLES.jsonl [--show]

Each row has a `title` and a `text`, in English or Chinese.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from briefing.edition import Sentence, Topic
from briefing.editorial.checks import verify
from briefing.editorial.text import is_unspaced, sentences
from briefing.news import Article

READ_SENTENCES = 5

# Each kind of corruption is the first of its substitutions that applies.
CORRUPTIONS = {
    "changed figure": [(r"(?<![\d.,])\d+(?![\d月日])", r"\g<0>7")],
    "changed unit": [(r"\$", "€"), ("美元|港元|韩元", "欧元"), ("%", " tons")],
    "changed date": [("(Mon|Tues|Wednes|Thurs|Fri|Sun)day", "Saturday"), (r"\d+月", "10月"), (r"\d+日", "28日")],
    "changed name": [
        (r"(?<=[a-z,] )(?![A-Z][a-z]+day)[A-Z][a-z]{3,}", "Harwick"),
        ("美[国國]|日本|[韩韓英中][国國]|印度", "巴西"),
    ],
    "added link": [(r"\.$", ", see briefing-news.example."), ("。$", "，可上briefing-news.example查看。")],
    "invented quotation": [(r"\.$", ', calling it "a total disgrace".'), ("。$", "，是“天大的丑事”。")],
    "added claim": [
        (r"\.$", ", prompting angry street protests and a boycott by teachers."),
        ("。$", "，招致全省老人上街抗拒交通新法。"),
    ],
    "cut short": [(r"(?<=.{15}).{6}$", "")],
    "negation added": [(r"\b(will|would|has|have|had|is|was|were) (?!not)", r"\1 not "), ("已[经經]?", "未")],
    "negation dropped": [(r" not\b(?! only)", ""), ("[没沒]有", "已"), ("不(?=[会會能是再])|尚?未(?![来來])", "")],
    "opposite word": [
        (r"\b(rose|increased|grew)\b", "fell"),
        (r"\b(approved|passed)\b", "rejected"),
        (r"\bwon\b(?!['’])", "lost"),
        (r"\bsupports\b", "opposes"),
        ("增[长長加]|上[涨漲]", "下降"),
        ("批准", "推翻"),
        ("支持", "反对"),
    ],
    "hedge dropped": [
        (r"\b(allegedly|reportedly) ", ""),
        (r"\b(may|might|plans to|is expected to)\b", "will"),
        ("可能(?!性)|涉嫌|疑似", ""),
    ],
    "bound flipped": [(r"more than(?= \d)", "nearly"), (r"nearly(?= \d)", "over"), (r"超[过過](?=\d)", "不到")],
}


def read(path: Path) -> list[Article]:
    with path.open(encoding="utf-8") as lines:
        return [
            Article(url="", title=row["title"], publisher="", text=row["text"], fetched_at=datetime.now(UTC))
            for row in map(json.loads, lines)
        ]


def corrupted(text: str) -> Iterator[tuple[str, str]]:
    for kind, substitutions in CORRUPTIONS.items():
        changed = (re.sub(pattern, new, text, count=1) for pattern, new in substitutions)
        if wrong := next((each for each in changed if each != text), None):
            yield kind, wrong


def outcome(text: str, quote: str, article: Article, language: str) -> str:
    said = (Sentence(text=text, quote=quote, url=""),)
    verdict = verify(Topic(id="", title="", language=language, urls=("",), sources=(), sentences=said), {"": article})
    if any(each.startswith("Sentence") for each in verdict.faults):
        return "fault"
    return "doubt" if verdict.doubts else "passed"


def trials(article: Article, language: str) -> Iterator[tuple[str, str, str]]:
    """The kind of each text, the text, and its outcome. Only a copy that passes is corrupted."""
    for quote in sentences(article.text)[:READ_SENTENCES]:
        of_the_copy = outcome(quote, quote, article, language)
        yield "copied", quote, of_the_copy
        if of_the_copy == "passed":
            for kind, text in corrupted(quote):
                yield kind, text, outcome(text, quote, article, language)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the checks on copied and corrupted sentences.")
    parser.add_argument("path", type=Path, help="a JSONL file of {title, text} rows")
    parser.add_argument("--show", action="store_true", help="print each copy that fails and corruption that passes")
    arguments = parser.parse_args()

    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for article in read(arguments.path):
        # With no script in the tag, a substitution is not caught merely for being in the other one.
        language = "zh" if is_unspaced(article.text) else "en"
        for kind, text, result in trials(article, language):
            counts[language, kind][result] += 1
            if arguments.show and (kind == "copied") != (result == "passed"):
                print(f"{kind}, {result}: {text}")
    print(f"{'':24} fault  doubt  passed")
    for (language, kind), count in sorted(counts.items()):
        print(f"{language:4}{kind:20} {count['fault']:5} {count['doubt']:6} {count['passed']:7}")


if __name__ == "__main__":
    main()
