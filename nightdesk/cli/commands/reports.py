"""`events`, `changes`, `audit` and `metrics`: what a day brought, what was done with it, and the rates of many."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from briefing.failure import BadInput
from briefing.ids import parse_date
from briefing.phrases import count
from nightdesk.cli import display
from nightdesk.cli.arguments import AnyDomain, Json, RunName, group
from nightdesk.cli.exits import DONE
from nightdesk.cli.lookup import database_of_run, known_domain
from settle.effects import DELIVERED
from store.database import system_clock
from store.rechecks import StoredFinding
from store.reports import audit as audits
from store.reports.audit import Audit, AuditedRetry, AuditedRun, AuditedVersion
from store.reports.events import PAGE, search
from store.reports.history import history_of
from store.reports.metrics import Metrics, Rate, measure, no_data
from store.reports.provenance import AuditedTopic
from store.reports.runs import RefusalReport
from store.reviews import Request
from store.runs import find_run
from store.schema import open_database
from store.workspace import Workspace

commands = group()

_VIA = {
    "signal": "by a signal, unverified",
    "command": "by a command, unverified",
    "console": "in the console",
    "api": "through the API",
}
_USUAL_DAYS, _MOST_DAYS = 30, 3_660
_NO_DATA = "no data"


@commands.command()
async def events(
    name: RunName,
    words: Annotated[list[str] | None, Argument(metavar="[WORD]...", help="An article must have them all.")] = None,
    limit: Annotated[int, Option(min=1, metavar="N", help="How many to print.")] = PAGE,
    json: Json = False,
) -> int:
    """Search all that a day brought, each event as a topic."""
    database = database_of_run(Workspace(), name)
    day = await database.read(lambda tx: search(tx, find_run(tx, name), " ".join(words or ()), 0, limit))
    if json:
        display.as_json(day)
        return DONE
    for event in day.events:
        text = [each.text for each in event.topic.sentences] if event.topic else []
        lines = [*text, *(each.url for each in event.articles), event.reason or "It is in the draft."]
        display.section(f"{event.id}  {event.title}", lines)
    display.say(f"\n{len(day.events)} of {count(day.found, 'event')}.")
    return DONE


@commands.command()
async def changes(name: RunName, json: Json = False) -> int:
    """List an edition's changes, and its discarded drafts."""
    found = await database_of_run(Workspace(), name).read(lambda tx: history_of(tx, find_run(tx, name).edition))
    if json:
        display.as_json(found)
        return DONE
    for each in found.changes:
        display.say(f"{each.by}: {each.change}" + (f"  (--undo {each.revision})" if each.can_undo else ""))
    for run in found.discarded:
        topics = run.draft.topics if run.draft else ()
        text = [line for topic in topics for line in (topic.title, *(f"  {each.text}" for each in topic.sentences))]
        display.section(f"Discarded: {run.ending}" + f"  (--restore {run.run_id})" * run.can_restore, text)
    if not found.changes:
        display.say("Nothing has been changed.")
    return DONE


@commands.command()
async def audit(
    name: RunName,
    output: Annotated[Path | None, Option(metavar="FILE", help="Export it to a new file, as JSON.")] = None,
    json: Json = False,
) -> int:
    """Print an edition's whole record. It has the sources, models, retries, approvals, versions and refusals."""
    found = await database_of_run(Workspace(), name).read(lambda tx: audits.audit(tx, find_run(tx, name)))
    if output:
        _export(found, output)
    if json:
        display.as_json(found)
    elif output:
        display.say(f"{output} has the audit of {found.edition}.")
    else:
        _print(found)
    return DONE


def _export(found: Audit, file: Path) -> None:
    text = found.model_dump_json(indent=2) + "\n"
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("x", encoding="utf-8") as export:
            export.write(text)
    except FileExistsError:
        raise BadInput(f"{file} exists, and an export never overwrites: choose another name") from None


def _print(found: Audit) -> None:
    display.say(f"Audit of {found.edition}, as of {_at(found.audited_at)} UTC. {_standing(found)}")
    _section("Runs", [line for run in found.runs for line in _run(run)])
    shown: dict[str, int] = {}
    for version in found.versions:
        first = shown.setdefault(version.digest, version.number)
        text = _topics(version.topics) if first == version.number else [f"The text is that of version {first}."]
        restoring = f" version {version.restores}" if version.restores else ""
        revoked = ", revoked" if version.revoked else ""
        heading = f"Version {version.number}: {version.kind}{restoring}{revoked}"
        _section(heading, [*_version(version), *text])
    if found.draft:
        _section(f"Unpublished draft of {found.run_id}", [f"digest {found.draft.digest}", *_topics(found.draft.topics)])
    _section("Retries", [_retry(each) for each in found.retries])
    _section("Reviews", [f"{_at(each.opened_at)}  {each.digest[:12]} {_answer(each)}" for each in found.reviews])
    _section("Changes", [f"{_at(e.at)}  revision {e.revision}, {e.by}: {e.summary}" for e in found.changes])
    _section("Findings", [_finding(each) for each in found.findings])
    refusals = [(each.at, _refusal(each)) for each in found.refusals]
    refusals += [(each.at, f"{each.node} in {each.run_id}, {each.result}: {each.summary}") for each in found.blocked]
    _section("Refusals and failures", [f"{_at(at)}  {what}" for at, what in sorted(refusals, key=lambda each: each[0])])
    acts = [
        f"{_at(each.at)}  {each.by} ({_VIA[each.via]}): {each.act} {each.detail}".rstrip()
        + (f". Refused: {each.refused}" if each.refused else "")
        for each in found.acts
    ]
    _section("Acts", acts)


def _standing(found: Audit) -> str:
    if not (version := next((each for each in found.versions if each.number == found.standing), None)):
        return "Nothing of it is published."
    said = f"Version {version.number} {'withdraws it' if version.kind == 'withdrawn' else 'stands'}"
    unconfirmed = ", ".join(each.target for each in version.deliveries if each.status not in DELIVERED)
    return f"{said}, but is not known to have reached {unconfirmed}." if unconfirmed else f"{said}."


def _section(heading: str, lines: Sequence[str]) -> None:
    """One line for each entry, so that a typed reason cannot pass for another entry. "None" is an answer too."""
    display.section(heading, [" ".join(line.splitlines()) for line in lines] or ["None."])


def _at(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S}"


def _run(run: AuditedRun) -> Iterator[str]:
    manifest, ending = run.manifest, f" ({run.ending})" if run.ending else ""
    cause = f"a correction of {run.corrects}" if run.corrects else f"{manifest.trigger_type} trigger"
    yield f"{_at(manifest.trigger_time)}  {run.run_id} {run.status}{ending}, {cause}"
    if policy := manifest.domain_policy_version:
        yield f"  Nightdesk {manifest.nightdesk_version}, graph {manifest.graph_version}, policy {policy[:12]}"
    calls = Counter((each.model, each.purpose, each.node, each.outcome or "unfinished") for each in run.model_calls)
    for (model, purpose, node, outcome), number in calls.items():
        yield f"  {model}: {count(number, 'call')} to {purpose} in {node}, {outcome}"


def _version(version: AuditedVersion) -> Iterator[str]:
    yield f"digest {version.digest}"
    yield f"authorised by {version.authorised_by} at {_at(version.authorised_at)}"
    if version.approval:
        yield f"its text was {_answer(version.approval)}"
    for each in version.deliveries:
        steps = ", ".join(step.cause for step in each.log)
        yield f"to {each.target}: {each.status} after {count(each.sends, 'send')}{f' ({steps})' if steps else ''}"


def _topics(topics: Sequence[AuditedTopic]) -> list[str]:
    lines = []
    for number, topic in enumerate(topics, 1):
        whose = " (the editor’s title)" if topic.title_edited else ""
        lines.append(f"{number}. {topic.title}{whose}")
        how = f"written by the model {topic.model}" if topic.model else "quoted, with no model"
        how = how if topic.sources else "written by the editor, with no source"
        where = f", in {made.node} of {made.run_id}, revision {made.revision}" if (made := topic.made_by) else ""
        edited = sum(each.edited for each in topic.sentences)
        lines.append(f"   {how}{where}" + (f"; {count(edited, 'sentence')} edited" if edited else ""))
        for source in topic.sources:
            quotes = count(sum(each.url == source.url for each in topic.sentences), "quote")
            read = f"{kept.basis} read {_at(kept.fetched_at)}" if (kept := source.evidence) else "evidence lost"
            lines.append(f"   {source.url} ({source.publisher}; {read}; {quotes})")
        lines += [f"   NOT IN ITS SOURCE: “{each.quote}”" for each in topic.sentences if each.quote_found is False]
    return lines


def _retry(retry: AuditedRetry) -> str:
    attempts = count(retry.attempts, "attempt") if retry.attempts else "all its attempts"
    causes = [f"{each.error_class}: {each.detail}" for each in retry.errors]
    causes += [f"{retry.lost or 'the rest'} never reported back"] if retry.lost != 0 else []
    return f"{_at(retry.at)}  {retry.node} in {retry.run_id}: {retry.result} after {attempts} ({'; '.join(causes)})"


def _finding(each: StoredFinding) -> str:
    outcome = f"{each.outcome} by {each.closed_by}" if each.closed_by else each.outcome or "open"
    return f"{_at(each.found_at)}  {each.url}: {each.finding.summary} ({outcome})"


def _refusal(refusal: RefusalReport) -> str:
    """A late result's detail is its revision and lease, which are left to the JSON."""
    return f"{refusal.subject}, {refusal.reason}" + (f": {refusal.detail}" if isinstance(refusal.detail, str) else "")


def _answer(request: Request) -> str:
    if request.closed_at is None:
        return f"waits for an answer until {_at(request.expires_at)}"
    who = f" by {request.reviewer}" if request.reviewer else ""
    via = f" ({_VIA[request.via]})" if request.via and request.via in _VIA else ""
    return f"{request.outcome}{who}{via} at {_at(request.closed_at)}{f': {request.reason}' if request.reason else ''}"


@commands.command()
async def metrics(
    domain: AnyDomain = None,
    since: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The first UTC date. By default, 30 days.")] = None,
    until: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The last UTC date. Today by default.")] = None,
    json: Json = False,
) -> int:
    """Print the five rates, cost and review time."""
    workspace, period = Workspace(), _period(since, until)
    domains = None if domain is None else [known_domain(workspace, domain)]
    found = no_data(*period) if workspace.is_unused else await open_database(workspace).read(measure, domains, *period)
    if json:
        display.as_json(found)
        return DONE
    display.say(f"{domain or 'All domains'}, {found.days[0].day} to {found.days[-1].day} (UTC)")
    for name, value in _rows(found).items():
        display.say(f"  {name:<20}{value}")
    return DONE


def _period(since: str | None, until: str | None) -> tuple[datetime, datetime]:
    last = system_clock().date() if until is None else parse_date(until)
    first = last - timedelta(_USUAL_DAYS - 1) if since is None else parse_date(since)
    if first > last:
        raise BadInput(f"--since {first} is after the period's last date, {last}")
    if (last - first).days >= _MOST_DAYS:
        raise BadInput(f"{first} to {last} is above the limit of {_MOST_DAYS:,} days")
    return datetime.combine(first, time(), UTC), datetime.combine(last + timedelta(1), time(), UTC)


def _rows(found: Metrics) -> dict[str, str]:
    outcomes = ("completed", "partial", "failed", "cancelled", "open")
    runs = {name: sum(getattr(day, name) for day in found.days) for name in outcomes}
    median = found.review_seconds_median
    return {
        "Runs": ", ".join(f"{number} {name}" for name, number in runs.items() if number) or _NO_DATA,
        "Completion": _rate(found.completion, "run"),
        "Human intervention": _rate(found.human_intervention, "run"),
        "AuditedRetry": _rate(found.retry, "node execution"),
        "Resume success": _rate(found.resume_success, "resume"),
        "Duplicate effect": _rate(found.duplicate_effect, "effect"),
        "Model cost": _cost(found),
        "Review time": _NO_DATA if median is None else f"{timedelta(seconds=round(median))} (median)",
    }


def _rate(rate: Rate, noun: str) -> str:
    return _NO_DATA if rate.rate is None else f"{rate.rate:.1%} ({rate.count} of {count(rate.of, noun)})"


def _cost(found: Metrics) -> str:
    if not found.model_calls:
        return "no model was called" if found.completion.of else _NO_DATA
    used = f"{found.tokens:,} tokens in {count(found.model_calls, 'call')}"
    if found.unpriced_calls == found.model_calls:
        return f"price unknown ({used})"
    unpriced = f", {found.unpriced_calls} of them at an unknown price" if found.unpriced_calls else ""
    return f"${found.usd:.4f} ({used}{unpriced})"
