"""Whether the sentences that are extracted from pages are those that a browser shows.

    python -m bench.quality.quotations PAGES [--show]

PAGES is a folder laid out as scrapinghub/article-extraction-benchmark is: `NAME.html.gz` for each page, and
`ground-truth.json` with each one's `articleBody`. Chromium opens them with scripts off and every request blocked.
"""

import argparse
import gzip
import json
import re
import shutil
import time
import unicodedata
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from playwright.sync_api import sync_playwright

from activities.web.extraction import extract_text
from activities.web.pages import read_page
from activities.web.response import Response
from briefing.editorial.text import sentences

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
NO_NETWORK = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-background-networking"]
SHINGLE = 4
ROUNDS = 3


def shown_by_chromium(pages: dict[str, bytes]) -> dict[str, str]:
    if not (program := next(filter(None, map(shutil.which, BROWSERS)), None)):
        raise SystemExit(f"none of {', '.join(BROWSERS)} is on PATH")
    shown = {}
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=NO_NETWORK) as browser,
    ):
        context = browser.new_context(java_script_enabled=False, offline=True, service_workers="block")
        context.route("**/*", lambda route: route.abort())
        for name, body in pages.items():
            with context.new_page() as tab:
                tab.set_content(body.decode(), wait_until="domcontentloaded")
                shown[name] = tab.evaluate("document.body.innerText")
    return shown


def extracted(body: bytes) -> str:
    return extract_text(
        read_page(Response("https://news.example/a", "text/html; charset=utf-8", body, datetime.now(UTC)))
    )


def comparable(text: str) -> str:
    """Chromium's text has no raised or lowered characters, and has the capitals that a style asks for."""
    return " ".join(re.sub("[\xad\ufeff]", "", unicodedata.normalize("NFKC", text)).casefold().split())


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + SHINGLE]) for start in range(max(1, len(words) - SHINGLE + 1)) if words)


def precision_and_recall(texts: dict[str, str], truths: dict[str, str]) -> tuple[float, float]:
    """Of runs of four words, with each page counting alike."""
    precisions, recalls = [], []
    for name, text in texts.items():
        found, wanted = shingles(text), shingles(truths[name])
        right = (found & wanted).total()
        if found:
            precisions.append(right / found.total())
        if wanted:
            recalls.append(right / wanted.total())
    return mean(precisions), mean(recalls)


def pages_per_cpu_second(pages: dict[str, bytes]) -> float:
    start = time.process_time()
    for body in pages.values():
        extracted(body)
    return len(pages) / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare extracted sentences with Chromium's text of the same pages.")
    parser.add_argument("path", type=Path, help="a folder of NAME.html.gz files, with ground-truth.json")
    parser.add_argument("--show", action="store_true", help="print each sentence that Chromium does not show")
    arguments = parser.parse_args()

    labels = json.loads((arguments.path / "ground-truth.json").read_text(encoding="utf-8"))
    truths = {name: label["articleBody"] for name, label in labels.items()}
    pages = {name: gzip.decompress((arguments.path / f"{name}.html.gz").read_bytes()) for name in truths}
    texts = {name: extracted(body) for name, body in pages.items()}

    total = 0
    unseen: list[tuple[str, str]] = []
    for name, shown in shown_by_chromium(pages).items():
        seen, found = comparable(shown), sentences(texts[name])
        total += len(found)
        unseen += [(name, sentence) for sentence in found if comparable(sentence) not in seen]
    if arguments.show:
        for name, sentence in unseen:
            print(f"{name[:8]}: {sentence}")
    precision, recall = precision_and_recall(texts, truths)
    print(f"Sentences that Chromium shows: {total - len(unseen):,} of {total:,}, {1 - len(unseen) / total:.2%}")
    print(f"Pages with any that it does not: {len(dict(unseen))} of {len(pages)}")
    print(f"F1 {2 * precision * recall / (precision + recall):.3f}: precision {precision:.3f}, recall {recall:.3f}")
    print(f"Pages per CPU-second, best of {ROUNDS}: {max(pages_per_cpu_second(pages) for _ in range(ROUNDS)):.1f}")


if __name__ == "__main__":
    main()
