"""`eval`: runs the editorial rules on labelled data, with no workspace."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import ConfigDict, Field, ValidationError
from typer import Argument, Option

from activities.edition.nodes.candidates import MAX_CANDIDATES
from activities.models.local import Embedder
from briefing.editorial.events import groups
from briefing.editorial.events.stories import link, remember
from briefing.editorial.subject.gate import gate
from briefing.editorial.text import is_full_article
from briefing.failure import BadInput, StepError
from briefing.news import Article, Event, Example
from briefing.phrases import count
from briefing.record import Record
from briefing.run.review import explain
from nightdesk.cli import display
from nightdesk.cli.arguments import Json, group, subgroup
from nightdesk.cli.b_cubed import b_cubed
from nightdesk.cli.display.download_display import showing_downloads
from nightdesk.cli.exits import DONE
from settle import fingerprint

commands = group()
eval_commands = subgroup(commands, "eval", "Measure the editorial rules.")

_TITLES_SHOWN = 10


class _TextRow(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # So that 7 and "7" are one event.

    title: str
    text: str


class _ArticleRow(_TextRow):
    id: str | int
    event: str | None = None


class _SubjectRow(Record):
    name: str | int
    about: str | None
    examples: tuple[str | int, ...] = ()


class _PairRow(Record):
    id: str | int
    published: tuple[_TextRow, ...] = Field(min_length=1)
    later: _TextRow


Row = TypeVar("Row", bound=Record)


@eval_commands.command()
async def events(file: Annotated[Path, Argument(metavar="FILE.jsonl")], json: Json = False) -> int:
    """Group {id, title, text} rows into events as a run would. Rows that have `event` are scored too."""
    rows = {_address(key): row for key, row in _read(file, _ArticleRow).items()}
    clusters = [[rows[url] for url in event.urls] for event in groups.group(_articles(rows.items()))]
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


@eval_commands.command()
async def subjects(
    articles_file: Annotated[Path, Argument(metavar="ARTICLES.jsonl")],
    subjects_file: Annotated[Path, Argument(metavar="SUBJECTS.jsonl")],
    embeddings: Annotated[str | None, Option(metavar="MODEL", help="Judge by meaning too, with this model.")] = None,
    json: Json = False,
) -> int:
    """Judge articles for each subject, as a run would.

    An article is {id, title, text} and is taken as an event. A subject is {name, about, examples: [id]}.
    """
    by_id, asked = _read(articles_file, _ArticleRow), _read(subjects_file, _SubjectRow, key="name")
    for name, subject in asked.items():
        if unknown := [each for each in subject.examples if str(each) not in by_id]:
            raise BadInput(f"{subjects_file}: the example {unknown[0]!r} of {name!r} is not an id in {articles_file}")
    rows = {_address(key): row for key, row in by_id.items()}
    articles, each_alone = _articles(rows.items()), [Event(id=url, urls=(url,)) for url in sorted(rows)]
    verdicts = {}
    try:
        with showing_downloads():
            embed = Embedder(embeddings, Path.cwd()) if embeddings else None
        for name, subject in asked.items():
            examples = [Example.model_validate(by_id[str(each)], from_attributes=True) for each in subject.examples]
            judged = gate(each_alone, articles, subject.about, examples=examples, embed=embed)
            included = {event.id for event in judged.kept}
            rated = [*judged.kept, *(each.event for each in judged.left_out)]
            rated.sort(key=lambda event: -event.relevance)
            verdicts[name] = [
                {"id": rows[event.id].id, "relevance": event.relevance, "included": event.id in included}
                for event in rated
            ]
            if not json:
                best = [f"{event.relevance:.2f}  {rows[event.id].title}" for event in rated if event.id in included]
                display.say(f"{name}: {len(included)} of {count(len(rows), 'article')} on the subject")
                for line in best[:_TITLES_SHOWN]:
                    display.say(f"  {line}")
    except StepError as error:  # Figures by words alone would pass for the model's.
        raise BadInput(str(error)) from None
    if json:
        display.as_json(verdicts)
    return DONE


@eval_commands.command()
async def developments(file: Annotated[Path, Argument(metavar="PAIRS.jsonl")], json: Json = False) -> int:
    """Say whether a run would tell a later article.

    A row is {id, published: [{title, text}], later: {title, text}}.
    """
    verdicts = [(pair, _would_be_told(pair)) for pair in _read(file, _PairRow).values()]
    if json:
        display.as_json([{"id": pair.id, "development": is_told} for pair, is_told in verdicts])
        return DONE
    for pair, is_told in verdicts:
        display.say(f"{'development' if is_told else 'repeat':<11}  {pair.id}  {pair.later.title}")
    return DONE


def _would_be_told(pair: _PairRow) -> bool:
    """A doubtful event is only offered to the editor, so it does not count."""
    earlier = _articles((_address(f"published {number}"), row) for number, row in enumerate(pair.published))
    later = _articles([(_address("later"), pair.later)])
    known = remember(Event(id="published", urls=tuple(sorted(earlier))), earlier)
    return any(not event.doubt for event in link([Event(id="later", urls=tuple(later))], later, [known]).kept)


def _address(key: str) -> str:
    """It says nothing of the rows' order or ids, as the rules break ties by address."""
    return f"https://{fingerprint(repr(key))[:24]}.example/"


def _articles(rows: Iterable[tuple[str, _TextRow]]) -> dict[str, Article]:
    articles, now = {}, datetime.now(UTC)
    for url, row in rows:
        basis: Literal["page", "summary"] = "page" if is_full_article(row.text) else "summary"
        articles[url] = Article(url=url, title=row.title, publisher="", text=row.text, fetched_at=now, basis=basis)
    return articles


def _row(line: str, shape: type[Row], place: str) -> Row:
    if not line.lstrip().startswith("{") or not line.rstrip().endswith("}"):
        raise BadInput(f"{place}: each line should be one whole JSON object, with no list around them or comma after")
    try:
        return shape.model_validate_json(line)
    except ValidationError as error:
        raise BadInput(f"{place}: {explain(error).replace(' at line 1 column ', ' at column ')}") from None


def _read(file: Path, shape: type[Row], key: str = "id") -> dict[str, Row]:
    rows: dict[str, Row] = {}
    try:
        with file.open(encoding="utf-8-sig") as lines:
            for number, line in ((n, line) for n, line in enumerate(lines, 1) if line.strip()):
                row = _row(line, shape, f"{file}, line {number}")
                if rows.setdefault(str(getattr(row, key)), row) is not row:
                    raise BadInput(f"{file}, line {number}: the {key} {getattr(row, key)!r} is used twice")
                if len(rows) > MAX_CANDIDATES:
                    raise BadInput(f"{file} has more than {MAX_CANDIDATES:,} rows, which is more than a run takes")
    except UnicodeDecodeError:
        raise BadInput(f"{file} is not UTF-8: save it as that") from None
    return rows
