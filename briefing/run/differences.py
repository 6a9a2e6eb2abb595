"""How one value of a run's state differs from another, in words. `old` is the run's and `new` the replay's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel

from briefing.edition import Briefing, Topic
from briefing.news import Event, Selection
from briefing.phrases import count
from briefing.run import state
from briefing.run.state import Candidate, Findings, SourceHealth

T = TypeVar("T", bound=BaseModel)
Titles = Mapping[str, str]
"""Articles' titles, by their addresses."""

# These change whenever a page is read again. What the page says is compared as evidence.
_OF_THE_READING = {"fetched_at", "tried_at", "page", "first_evidence"}


def of_slot(name: str, old: Any, new: Any, titles: Titles) -> list[str]:
    """Evidence comes as its articles, and any other slot as it is stored."""
    match name:
        case state.SOURCES.name:
            return list(_sources(old, new))
        case state.DISCOVERED.name | state.CANDIDATES.name:
            return list(_candidates(old, new))
        case state.EVIDENCE.name:
            return list(_by_key(old, new, lambda article: f"the article {article.url}"))
        case state.EVENTS.name:
            return list(_by_key(_by_urls(old), _by_urls(new), lambda event: f"the event {_name(event, titles)}"))
        case state.NEW_EVENTS.name | state.ON_SUBJECT.name | state.RANKED_EVENTS.name:
            return list(_selections(old, new, titles))
        case state.TOPICS.name:
            return list(_topics(old, new))
        case state.BRIEFING.name:
            return list(of_briefings(old, new))
    if isinstance(old, BaseModel):
        # Only the names, as a policy may have secrets in its addresses.
        return [f"{name} differs in {fields}"] if (fields := changed_fields(old, new)) else []
    return [f"{name} differs"] if old != new else []


def of_findings(old: Findings, new: Findings) -> Iterator[str]:
    before, after = _lines_of(old), _lines_of(new)
    yield from (f"no longer a {each}" for each in before if each not in after)
    yield from (f"a new {each}" for each in after if each not in before)


def of_briefings(old: Briefing, new: Briefing) -> Iterator[str]:
    yield from _topics(old.topics, new.topics)
    if fields := changed_fields(old, new, "topics"):
        yield f"the briefing differs in {fields}"


def changed_fields(old: BaseModel, new: BaseModel, *but: str) -> str:
    names = [name for name in type(old).model_fields if name not in {*_OF_THE_READING, *but}]
    return ", ".join(name for name in names if getattr(old, name) != getattr(new, name))


def _lines_of(findings: Findings) -> list[str]:
    gaps = [f"gap: {gap.detail}" for gap in findings.gaps]
    return gaps + [f"flag: {flag}" for flag in findings.flags] + [f"note: {note}" for note in findings.notes]


def _by_key(old: Mapping[Any, T], new: Mapping[Any, T], name: Callable[[T], str]) -> Iterator[str]:
    yield from (f"{name(each)} is gone" for key, each in old.items() if key not in new)
    for key, each in new.items():
        if key not in old:
            yield f"{name(each)} is new"
        elif fields := changed_fields(old[key], each):
            yield f"{name(each)} differs in {fields}"


def _sources(old: Sequence[SourceHealth], new: Sequence[SourceHealth]) -> Iterator[str]:
    before, after = ({each.url: each for each in side} for side in (old, new))
    return _by_key(before, after, lambda each: f"the source {each.url} ({each.error or count(each.items, 'item')})")


def _candidates(old: Sequence[Candidate], new: Sequence[Candidate]) -> Iterator[str]:
    before, after = ({each.item.url: each for each in side} for side in (old, new))
    return _by_key(before, after, lambda each: f"the candidate {each.item.url}")


def _selections(old: Selection, new: Selection, titles: Titles) -> Iterator[str]:
    before, after = (_by_urls([*side.kept, *(each.event for each in side.left_out)]) for side in (old, new))
    was, now = ({each.event.urls: each.reason for each in side.left_out} for side in (old, new))
    for urls, event in after.items():
        name = _name(event, titles)
        if urls in now and now[urls] != was.get(urls):
            how = "now" if urls in before else "as a new event"
            if urls in was:
                how = "for another reason"
            yield f"{name} is left out {how}: {now[urls]}"
        elif urls not in now and (urls in was or urls not in before):
            yield f"{name} is kept now" + (f". The run left it out: {was[urls]}" if urls in was else "")
    yield from (f"{_name(event, titles)} is gone" for urls, event in before.items() if urls not in after)
    if _reordered(list(_by_urls(old.kept)), list(_by_urls(new.kept))):
        yield f"the order is now {', '.join(_name(event, titles) for event in new.kept)}"
    for urls, event in after.items():
        if urls in before and before[urls].score != event.score:
            yield f"{_name(event, titles)} scores {event.score:.4g}, and scored {before[urls].score:.4g}"
        elif urls in before and (fields := changed_fields(before[urls], event)):
            yield f"{_name(event, titles)} differs in {fields}"


def _topics(old: Sequence[Topic], new: Sequence[Topic]) -> Iterator[str]:
    """An event gets another id whenever an article comes or goes, so topics are paired by the articles they share."""
    paired: dict[int, int] = {}
    for at, topic in enumerate(new):
        shared = {n: len(_marks(each) & _marks(topic)) for n, each in enumerate(old) if n not in paired.values()}
        if any(shared.values()):
            paired[at] = max(shared, key=lambda n: shared[n])
    yield from (f"topic {n + 1}, “{each.title}”, is gone" for n, each in enumerate(old) if n not in paired.values())
    moved = _reordered(sorted(paired.values()), list(paired.values()))
    for at, topic in enumerate(new):
        name = f"topic {at + 1}, “{topic.title}”,"
        if at not in paired:
            yield f"{name} is new"
            continue
        if moved and paired[at] != at:
            yield f"{name} was topic {paired[at] + 1}"
        yield from (f"{name} {change}" for change in _within(old[paired[at]], topic))


def _marks(topic: Topic) -> set[str]:
    return set(topic.urls) or {topic.id}


def _within(old: Topic, new: Topic) -> Iterator[str]:
    if old.title != new.title:
        yield f"had the title “{old.title}”"
    yield from (f"loses the article {url}" for url in old.urls if url not in new.urls)
    yield from (f"gains the article {url}" for url in new.urls if url not in old.urls)
    before, after = ({each.text: each for each in topic.sentences} for topic in (old, new))
    yield from (f"no longer says “{text}”" for text in before if text not in after)
    for text, sentence in after.items():
        if text not in before:
            yield f"now says “{text}”"
        elif fields := changed_fields(before[text], sentence):
            yield f"has another {fields} for “{text}”"
    if _reordered(list(before), list(after)):
        yield "has its sentences in another order"
    told = ("title", "sentences", *(("id", "urls", "sources") if old.urls != new.urls else ()))
    if fields := changed_fields(old, new, *told):
        yield f"differs in {fields}"


def _reordered(old: Sequence[object], new: Sequence[object]) -> bool:
    common = {*old} & {*new}
    return [each for each in old if each in common] != [each for each in new if each in common]


def _by_urls(events: Sequence[Event]) -> dict[tuple[str, ...], Event]:
    return {event.urls: event for event in events}


def _name(event: Event, titles: Titles) -> str:
    return f"“{titles.get(event.urls[0]) or event.urls[0]}” ({count(len(event.urls), 'article')})"
