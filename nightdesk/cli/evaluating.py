"""Runs the editorial rules on labelled data, with no workspace."""

from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from activities.nodes.gathering import MAX_CANDIDATES
from briefing.editorial.grouping import group
from briefing.editorial.scoring import b_cubed
from briefing.failure import BadInput
from briefing.news import Article
from briefing.record import Record
from briefing.review import explain
from briefing.wording import count
from nightdesk import display
from nightdesk.cli.exits import DONE
from settle import fingerprint


class _Row(Record):
    id: str | int
    title: str
    text: str
    event: str | int | None = None


async def events(file: Path, json: bool) -> int:
    # At addresses that say nothing of the rows' order or ids, as grouping breaks ties by address.
    rows = {f"https://{fingerprint(repr(row.id))[:24]}.example/": row for row in _read(file)}
    now = datetime.now(UTC)
    articles = {
        url: Article(url=url, title=row.title, publisher="", text=row.text, fetched_at=now) for url, row in rows.items()
    }
    clusters = [[rows[url] for url in event.urls] for event in group(articles)]
    unlabelled = sum(row.event is None for row in rows.values())
    score = b_cubed([[row.event for row in cluster] for cluster in clusters]) if rows and not unlabelled else None
    if 0 < unlabelled < len(rows):
        display.warn(f"there is no score, as `event` is missing from {count(unlabelled, 'row')}")
    if json:
        display.as_json({"clusters": [[row.id for row in cluster] for cluster in clusters], "b_cubed": score})
        return DONE
    for cluster in sorted(clusters, key=len, reverse=True):
        display.say(f"{len(cluster):>4}  {cluster[0].title}")
    display.say(f"{count(len(rows), 'article')} in {count(len(clusters), 'event')}")
    if score:
        display.say(f"B-cubed precision {score.precision:.3f}, recall {score.recall:.3f}, F1 {score.f1:.3f}")
    return DONE


def _read(file: Path) -> list[_Row]:
    rows: dict[str | int, _Row] = {}
    try:
        with file.open(encoding="utf-8-sig") as lines:
            for number, line in ((n, line) for n, line in enumerate(lines, 1) if line.strip()):
                try:
                    row = _Row.model_validate_json(line)
                except ValidationError as error:
                    raise BadInput(f"{file}, line {number}: {explain(error)}") from None
                if rows.setdefault(row.id, row) is not row:
                    raise BadInput(f"{file}, line {number}: the id {row.id!r} is used twice")
                if len(rows) > MAX_CANDIDATES:
                    raise BadInput(f"{file} has more than {MAX_CANDIDATES:,} rows, which is more than a run takes")
    except UnicodeDecodeError:
        raise BadInput(f"{file} is not UTF-8: save it as that") from None
    return list(rows.values())
