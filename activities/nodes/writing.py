"""The nodes that write the draft and check it."""

from asyncio import to_thread
from collections import Counter
from collections.abc import Sequence

from activities.node import Node, Report
from activities.steps import Step
from briefing.contract import Outcome
from briefing.edition import Briefing, Topic
from briefing.editorial.checking import faults
from briefing.editorial.composing import compose
from briefing.editorial.line_up import topics_wanted
from briefing.editorial.memory import KnownEvent
from briefing.failure import ErrorClass, Failure
from briefing.inputs import TopicEdits, edits_by_event
from briefing.news import Article, Event
from briefing.policy import Policy
from briefing.record import Record, Ref
from briefing.state import BRIEFING, EDITS, EVIDENCE, KNOWN, POLICY, RANKED_EVENTS, TOPICS, UNFIT
from briefing.wording import count


class _Assignment(Record):
    """Only what a topic is written from, so that a change to another event, or to the ranking, leaves it alone."""

    event_id: str
    articles: dict[str, Ref]
    follows: dict[str, Ref]


_COMPOSE = Step[Topic]("compose_topic", 1, Topic)


async def compose_topics(node: Node) -> Report:
    evidence, known = await node.read(EVIDENCE), await node.read(KNOWN)

    async def write(assignment: _Assignment) -> Topic:
        articles = await node.load(assignment.articles, Article)
        earlier = next(iter((await node.load(assignment.follows, KnownEvent)).values()), None)
        return await to_thread(compose, Event(id=assignment.event_id, urls=tuple(sorted(articles))), articles, earlier)

    assignments = [
        _Assignment(
            event_id=event.id,
            articles={url: evidence[url] for url in event.urls},
            follows={event.follows: known[event.follows]} if event.follows else {},
        )
        for event in (await node.read(RANKED_EVENTS)).kept
    ]
    written = await node.journal.try_each(_COMPOSE, assignments, write)
    topics = tuple(topic for topic in written if not isinstance(topic, Failure))
    await node.write(TOPICS, topics)
    return Report(f"{count(len(topics), 'topic')}, {count(sum(len(each.sentences) for each in topics), 'sentence')}")


async def package_output(node: Node) -> Report:
    policy, evidence = await node.read(POLICY), await node.read(EVIDENCE)
    ranked, edits = await node.read(RANKED_EVENTS), await node.read(EDITS)
    events, wanted = ranked.kept, topics_wanted(policy.topics, edits)
    paired = edits_by_event(edits, [*events, *(each.event for each in ranked.left_out)])
    articles = await node.load({url: evidence[url] for event in events for url in event.urls}, Article)
    written = {
        topic.id: paired[topic.id].applied_to(topic, articles) if topic.id in paired else topic
        for topic in await node.read(TOPICS)
    }
    found = {
        event.id: faults(written[event.id], articles) if event.id in written else ["its topic could not be written"]
        for event in events
    }
    unfit = {event_id: "; ".join(reasons) for event_id, reasons in found.items() if reasons}
    topics = tuple(written[event.id] for event in events if event.id not in unfit)

    for event in events:
        if event.follows and event.id not in unfit:
            doubt = f"“{written[event.id].title}” follows an event that was published: check that it has new facts"
            node.note("follow_up", Failure(error_class=ErrorClass.SEMANTIC_UNCERTAINTY, detail=doubt))
    all_unfit = await node.read(UNFIT, {}) | unfit
    if all_unfit and len(topics) < wanted:
        reasons = "; ".join(dict.fromkeys(all_unfit.values()))
        detail = f"{count(len(all_unfit), 'topic')} failed the checks: {reasons}"
        node.gap("unfit_topics", detail, ErrorClass.DETERMINISTIC_VALIDATION)
    if topics:
        _note_shortfalls(node, policy, wanted, topics)
    _note_lost_edits(node, edits, {topic.id: topic for topic in topics})
    briefing = Briefing(
        domain=node.edition.domain,
        date=node.edition.day,
        name=policy.name or node.edition.domain,
        about=policy.about,
        language=_site_language(policy, topics),
        site_url=policy.site_url and policy.site_url.rstrip("/") + "/",
        topics=topics,
    )
    digest = await node.write(BRIEFING, briefing)
    await node.write(UNFIT, all_unfit)
    if unfit:
        return Report(f"{count(len(unfit), 'topic')} failed the checks", Outcome.REPAIR)
    return Report(f"digest {digest[:12]}")


def _note_lost_edits(node: Node, edits: Sequence[TopicEdits], drafted: dict[str, Topic]) -> None:
    for text in (text for each in edits if each.place == "kept" for text in each.lost(drafted.get(each.id))):
        doubt = f"your words “{text}” are not in this draft, because what they rested on is not"
        node.note("lost_edit", Failure(error_class=ErrorClass.SEMANTIC_UNCERTAINTY, detail=doubt))


def _note_shortfalls(node: Node, policy: Policy, wanted: int, topics: Sequence[Topic]) -> None:
    if len(topics) < wanted:
        node.gap("too_few_topics", f"only {len(topics)} of {wanted} topics had enough evidence")
    if policy.model:
        node.gap("model_not_used", "this release writes with quoted sentences only, so `model` was not called")
    for tag in policy.languages:
        if other := [topic for topic in topics if not _may_be(topic.language, tag)]:
            node.gap("not_translated", f"{count(len(other), 'topic')} not in {tag}: this release does not translate")


def _may_be(language: str, wanted: str) -> bool:
    """`en` will do for `en-GB`, but `zh-CN` will not for `zh-TW`."""
    have, want = language.lower().split("-"), wanted.lower().split("-")
    return language == "und" or have[: len(want)] == want[: len(have)]


def _site_language(policy: Policy, topics: Sequence[Topic]) -> str:
    spoken = Counter(topic.language for topic in topics if topic.language != "und")
    return next(iter(policy.languages), None) or next((language for language, _ in spoken.most_common()), "en")
