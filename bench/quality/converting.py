"""Puts Traditional Chinese articles into Simplified and back, and counts the characters that come back changed.

python -m bench.quality.converting ARTICLES.jsonl
"""

import json
import sys
from difflib import SequenceMatcher
from pathlib import Path

import opencc

from briefing.editorial.text.conversion import in_other_script


def changed(original: str, again: str) -> int:
    if len(original) == len(again):
        return sum(one != other for one, other in zip(original, again, strict=True))
    return len(original) - sum(
        block.size for block in SequenceMatcher(None, original, again, False).get_matching_blocks()
    )


def main(file: Path) -> None:
    rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    simplify, with_words, plain = (opencc.OpenCC(rules).convert for rules in ("tw2s", "s2twp", "s2tw"))
    for half, articles in (("fitted", rows[::2]), ("held out", rows[1::2])):
        counts = dict.fromkeys(("characters", "s2twp", "s2tw", "Nightdesk"), 0)
        for article in articles:
            originals = [article["title"], *article["text"].splitlines()]
            lines = [simplify(line) for line in originals]
            counts["characters"] += sum(map(len, originals))
            counts["s2twp"] += sum(map(changed, originals, map(with_words, lines)))
            counts["s2tw"] += sum(map(changed, originals, map(plain, lines)))
            counts["Nightdesk"] += sum(map(changed, originals, in_other_script(lines, "zh-CN", "zh-TW") or ()))
        print(half, len(articles), counts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
