"""Whether a text is known by its headline: real articles that are refused, and other texts that pass.

    python -m bench.quality.agreement ARTICLES.jsonl... [--subjects SUBJECTS.json]

Rows are {title, text}, and may have `id`, `published` and `event`. A subject is {"on": [id, ...]}. The rows have no
summary, so an article's first sentence stands for one. Two articles of a day may report one event, unless `event`
says that they do not, so the rows for one day overstate what passes.
"""

import argparse
import json
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from briefing.editorial.text import is_full_article, is_unspaced, sentences
from briefing.sources.agreement import Claim, borne_out
from briefing.sources.walls import Judged


class Row(NamedTuple):
    title: str
    text: str
    id: str = ""
    published: str | None = None
    event: str = ""

    @property
    def day(self) -> str:
        return (self.published or "")[:10]

    def claim(self, with_summary: bool) -> Claim:
        return Claim(self.title, sentences(self.text[:1_000])[0] if with_summary else "")


def pairs(rows: Sequence[Row], key: Callable[[Row], Hashable]) -> Iterator[tuple[Row, Row]]:
    """Each row that has a key, with another of the same key that is not known to be of its event."""
    chance, groups = random.Random(0), defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    for row in filter(key, rows):
        others = [each for each in groups[key(row)] if (each.event or each.title) != (row.event or row.title)]
        if others:
            yield row, chance.choice(others)


def trials(rows: Sequence[Row], beats: dict[str, int], with_summary: bool) -> dict[str, Iterable[Judged]]:
    def swapped(key: Callable[[Row], Hashable]) -> Iterator[Judged]:
        for row, other in pairs(rows, key):
            yield borne_out(other.text, row.claim(with_summary), Claim(other.title))

    return {
        "real": (borne_out(row.text, row.claim(with_summary), Claim(row.title)) for row in rows),
        "real, on a page with another headline": (
            borne_out(row.text, row.claim(with_summary), Claim("")) for row in rows
        ),
        "another article": swapped(lambda row: True),
        "another of the day": swapped(lambda row: row.day),
        "another of the day and beat": swapped(lambda row: row.id in beats and (row.day, beats[row.id])),
        "another text under the right headline": (
            borne_out(other.text, row.claim(with_summary), Claim(row.title))
            for row, other in pairs(rows, lambda row: True)
        ),
    }


def cuts(rows: Sequence[Row]) -> str:
    """How much of real articles is cut, and how often a story is cut from below another's first five sentences."""
    kept = [len(borne_out(row.text, Claim(row.title), Claim(row.title)).text) / len(row.text) for row in rows]
    removed = []
    for row, other in pairs(rows, lambda row: True):
        own = "\n".join(sentences(row.text[:3_000])[:5])
        found = borne_out(f"{own}\n{other.title}\n{other.text}", Claim(row.title), Claim(row.title))
        removed.append(len(found.text) <= len(own))
    shortened = sum(share < 0.9 for share in kept) / len(kept)
    return f"real articles cut by over a tenth {shortened:.1%}, appended stories cut {sum(removed) / len(removed):.1%}"


def read(paths: Iterable[Path]) -> list[Row]:
    rows = [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").split("\n") if line]
    return [Row(**{field: row[field] for field in Row._fields if field in row}) for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the test that a text bears out its headline.")
    parser.add_argument("paths", type=Path, nargs="+", help="JSONL files of {title, text} rows")
    parser.add_argument("--subjects", type=Path, help="a JSON list of subjects, which stand for beats")
    parser.add_argument("--fitted", action="store_true", help="score the fitted half and not the held-out one")
    arguments = parser.parse_args()
    subjects = json.loads(arguments.subjects.read_text(encoding="utf-8")) if arguments.subjects else []
    beats = {article: number for number, subject in enumerate(subjects) for article in subject["on"]}
    half = [row for row in read(arguments.paths) if zlib.crc32(row.title.encode()) % 2 != arguments.fitted]
    for unspaced, script in ((False, "spaced scripts"), (True, "Chinese")):
        if not (rows := [row for row in half if is_full_article(row.text) and is_unspaced(row.text) == unspaced]):
            continue
        for with_summary in (False, True):
            print(f"{script + (', with a summary' if with_summary else ''):40} texts  refused  flagged   passed")
            for name, results in trials(rows, beats, with_summary).items():
                counts = Counter("refused" if each.wall else each.doubtful for each in results)
                if total := counts.total():
                    shares = "".join(f"{counts[outcome] / total:9.1%}" for outcome in ("refused", True, False))
                    print(f"  {name:38}{total:6}{shares}")
        print(f"  {cuts(rows)}")


if __name__ == "__main__":
    main()
