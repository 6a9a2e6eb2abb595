"""What commands print for people. Results go to standard output, and all else to standard error."""

import logging
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from itertools import groupby
from pathlib import Path

from pydantic_core import to_json
from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from briefing.edition import Topic
from briefing.status import Status
from briefing.wording import count
from settle.effects import Status as EffectStatus
from store.checkpoints import NodeTrace
from store.report import RunReport, RunSummary
from store.revisions import NodeWork, Revision

LOG_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_WIDEST = 110
_REFUSALS_SHOWN = 5
_RUNNERS_UP_SHOWN = 5
_COLOURS = {
    Status.WAITING_FOR_HUMAN: "cyan",
    Status.COMPLETED: "green",
    Status.COMPLETED_PARTIAL: "yellow",
    Status.FAILED: "red",
    Status.CANCELLED: "red",
}
_MARKS = {
    "committed": ("✓", "green"),
    "reused": ("=", "green"),
    "retrying": ("↻", "yellow"),
    "refused": ("✗", "yellow"),
    "failed": ("✗", "red"),
}

out, err = Console(highlight=False), Console(stderr=True, highlight=False)


def plain(text: object, style: str = "") -> Text:
    """Sources' and reviewers' words are neither markup nor instructions to the terminal."""
    return Text(_CONTROL.sub("�", str(text)), style)


def say(text: str) -> None:
    out.print(plain(text), soft_wrap=True)


def note(text: str) -> None:
    err.print(plain(text, "dim"), soft_wrap=True)


def warn(text: str) -> None:
    err.print(Text.assemble(("warning: ", "yellow"), plain(text)), soft_wrap=True)


def error(text: str) -> None:
    err.print(Text.assemble(("error: ", "red"), plain(text)), soft_wrap=True)


def as_json(value: object) -> None:
    sys.stdout.buffer.write(to_json(value, indent=2) + b"\n")
    sys.stdout.flush()


def moment(time: datetime | None, otherwise: str) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else otherwise


def progress(trace: NodeTrace) -> None:
    reuse = " (reused)" if trace.result == "reused" else f" ({trace.steps_reused} reused)" if trace.steps_reused else ""
    line = Text.assemble("  ", _MARKS[trace.result], f" {trace.node:<20} ", plain(trace.summary + reuse, "dim"))
    err.print(line, soft_wrap=True)


def working(run_id: str) -> AbstractContextManager[object]:
    return err.status(f"{run_id} is running") if err.is_terminal else nullcontext()


@contextmanager
def logging_to(path: Path) -> Iterator[None]:
    """Keeps a passing worker's log out of the command's own output."""
    handler = logging.FileHandler(path, delay=True, encoding="utf-8")
    handler.setFormatter(logging.Formatter(LOG_FORMAT))
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        handler.close()


def run(report: RunReport, *, with_topics: bool = True) -> None:
    out.print()
    ending = f" ({report.ending})" if report.ending else ""
    out.print(Text.assemble((report.run_id, "bold"), "  ", _status(report.status), plain(ending)), soft_wrap=True)
    if report.sources:
        read = sum(source.health == "ok" for source in report.sources)
        sources = f"{read} of {count(len(report.sources), 'source')} read"
        note_line = f"{sources}, {count(len(report.candidates), 'candidate')}, revision {report.revision}"
        note_line += f", a correction of {report.corrects}" if report.corrects else ""
        out.print(plain(note_line, "dim"), soft_wrap=True)
    for number, topic in enumerate(report.topics if with_topics else (), 1):
        _topic(number, topic)
    if report.review and with_topics:
        runners_up = [f"{each.id}  {each.title}" for each in report.left_out if each.runner_up]
        _section("Runners-up", runners_up[:_RUNNERS_UP_SHOWN])
    for revision in report.revisions if with_topics else ():
        _section(f"Revision {revision.revision}", _cost_of(revision, in_full=revision is report.revisions[-1]))
    _section("To check", report.flags)
    _section("Gaps", [f"{gap.kind}: {gap.detail}" for gap in report.gaps])
    for version in report.versions:
        effects = [f"{e.target}: {e.status} {e.detail}" for e in report.effects if e.version == version.number]
        restoring = f" version {version.restores}" if version.restores else ""
        _section(f"Version {version.number}: {version.kind}{restoring} by {version.authorised_by}", effects)
    answers = [
        str(each.detail)
        for each in report.refusals
        if each.subject == "review" and each.at >= report.manifest.trigger_time
    ]
    _section("Refused answers", answers[-_REFUSALS_SHOWN:])


def what_next(report: RunReport) -> None:
    if report.held:
        say(f"\nHeld: {report.held}")
    for effect in report.effects:
        if effect.status is EffectStatus.FAILED:
            say(f"\n{effect.target} did not get it. Mend the target or its settings in the policy, and then:")
            say(f"  nightdesk effects retry {effect.key}")
        if effect.status is EffectStatus.UNKNOWN:
            say(f"\nIt is not known whether {effect.target} has it. Check there, and then say:")
            say(f"  nightdesk effects resolve {effect.key} arrived|resend|drop")
    if review := report.review:
        say(f"\nWaiting for review until {review.expires_at:%Y-%m-%d %H:%M} UTC. Answer with one of:")
        say(f"  nightdesk review {report.run_id}")
        say(f"  nightdesk review {report.run_id} approve --token {review.token}")
        say(f"  nightdesk review {report.run_id} edit --token {review.token} --topic 1 --title '...'")


def runs(summaries: Sequence[RunSummary]) -> None:
    width = max(len(summary.run_id) for summary in summaries)
    for each in summaries:
        remark = f"token {each.review.token}" if each.review else each.ending or each.held or ""
        status = _status(each.status)
        status.pad_right(len(Status.WAITING_FOR_HUMAN) - len(status))
        out.print(Text.assemble(f"{each.run_id:<{width}}  ", status, "  ", plain(remark, "dim")), soft_wrap=True)


def _cost_of(revision: Revision, *, in_full: bool) -> list[str]:
    lines = [f"{revision.by}: {revision.change}"]
    lines += [f"refused  {each.node}: {each.why}" for each in revision.refused]
    if in_full and revision.reused:
        lines.append(f"reused   {', '.join(each.node for each in revision.reused)}: {revision.reused[0].why}")
    for why, nodes in groupby(revision.redone if in_full else (), key=lambda each: each.why):
        lines.append(f"redone   {', '.join(map(_with_reuse, nodes))}: {why}")
    return lines


def _with_reuse(work: NodeWork) -> str:
    steps = f"{work.steps_reused} of {count(work.steps_reused + work.steps_done, 'step')}"
    return f"{work.node} ({steps} reused)" if work.steps_reused else work.node


def _status(status: Status) -> Text:
    return Text(status, _COLOURS.get(status, "blue"))


def _topic(number: int, topic: Topic) -> None:
    width = min(out.width, _WIDEST)
    out.print()
    out.print(plain(f"{number}. {topic.title}", "bold").append(f"  {topic.id}", "dim not bold"), width=width)
    # Folded, because the default cuts a long word short, and a Chinese sentence is one word to it.
    sentences = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for sentence in topic.sentences:
        evidence = (
            f"{sentence.text}\n(the editor’s, for “{sentence.quote}”)" if sentence.edited else f"“{sentence.text}”"
        )
        sentences.add_row(Text(f"[{topic.urls.index(sentence.url) + 1}]", "cyan"), plain(evidence))
    out.print(Padding(sentences, (0, 0, 0, 3), expand=False), width=width)
    for index, source in enumerate(topic.sources, 1):
        out.print(plain(f"     {index}: {source.publisher}, {source.url}", "dim"), soft_wrap=True)


def _section(heading: str, lines: Sequence[str]) -> None:
    if lines:
        out.print(plain(f"\n{heading}", "bold"))
    for line in lines:
        out.print(plain(f"  {line}"), soft_wrap=True)
