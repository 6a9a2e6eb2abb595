"""`eval`: runs the editorial rules on labelled data, with no workspace."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, ValidationError
from typer import Argument

from activities.edition.nodes.candidates import MAX_CANDIDATES
from briefing.editorial.events import groups
from briefing.editorial.events.b_cubed import b_cubed
from briefing.editorial.text import is_full_article
from briefing.failure import BadInput
from briefing.news import Article
from briefing.phrases import count
from briefing.record import Record
from briefing.run.review import explain
from nightdesk.cli import display
from nightdesk.cli.arguments import Json, group, subgroup
from nightdesk.cli.exits import DONE
from settle import fingerprint

commands = group()
eval_commands = subgroup(commands, "eval", "Measure the editorial rules.")


class _Row(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # So that 7 and "7" are one event.

    id: str | int
    title: str
    text: str
    event: str | None = None


@eval_commands.command()
async def events(file: Annotated[Path, Argument(metavar="FILE.jsonl")], json: Json = False) -> int:
    """Group {id, title, text} rows into events as a run would. Rows that have `event` are scored too."""
    # At addresses that say nothing of the rows' order or ids, as grouping breaks ties by address.
    rows = {f"https://{fingerprint(repr(row.id))[:24]}.example/": row for row in _read(file)}
    now = datetime.now(UTC)
    articles = {url: _article(url, row, now) for url, row in rows.items()}
    clusters = [[rows[url] for url in event.urls] for event in groups.group(articles)]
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


def _article(url: str, row: _Row, now: datetime) -> Article:
    basis: Literal["page", "summary"] = "page" if is_full_article(row.text) else "summary"
    return Article(url=url, title=row.title, publisher="", text=row.text, fetched_at=now, basis=basis)


def _row(line: str, place: str) -> _Row:
    if not line.lstrip().startswith("{") or not line.rstrip().endswith("}"):
        raise BadInput(f"{place}: each line should be one whole JSON object, with no list around them or comma after")
    try:
        return _Row.model_validate_json(line)
    except ValidationError as error:
        raise BadInput(f"{place}: {explain(error).replace(' at line 1 column ', ' at column ')}") from None


def _read(file: Path) -> list[_Row]:
    rows: dict[str, _Row] = {}
    try:
        with file.open(encoding="utf-8-sig") as lines:
            for number, line in ((n, line) for n, line in enumerate(lines, 1) if line.strip()):
                row = _row(line, f"{file}, line {number}")
                if rows.setdefault(str(row.id), row) is not row:
                    raise BadInput(f"{file}, line {number}: the id {row.id!r} is used twice")
                if len(rows) > MAX_CANDIDATES:
                    raise BadInput(f"{file} has more than {MAX_CANDIDATES:,} rows, which is more than a run takes")
    except UnicodeDecodeError:
        raise BadInput(f"{file} is not UTF-8: save it as that") from None
    return list(rows.values())
