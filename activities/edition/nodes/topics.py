"""The node that writes the topics and checks them: from quoted sentences, and then by a model if there is one."""

from asyncio import to_thread
from collections.abc import Sequence
from functools import partial

from activities.edition.journal import Step
from activities.edition.node import Node, NodeReport
from activities.models.caller import CALLS_AT_ONCE, Caller
from activities.models.local import load_entailment
from briefing.edition import Topic
from briefing.editorial.checks import Entailment, disagreements
from briefing.editorial.checks.topic import faults
from briefing.editorial.checks.verdict import Verdict, verify
from briefing.editorial.events.stories import KnownEvent
from briefing.editorial.topics.commission import Answer, Commission, Draft
from briefing.editorial.topics.quoted import compose, retold, with_any_opening
from briefing.failure import ErrorClass, Failure, StepError
from briefing.news import Article, Event
from briefing.phrases import Phrase, count, joined
from briefing.policy import Policy
from briefing.prompts import Unusable, read_reply
from briefing.record import Record, Ref
from briefing.run.loops import FailedTry, Repairs, Shortfall
from briefing.run.state import EVIDENCE, KNOWN, POLICY, RANKED_EVENTS, READING, REPAIRS, STANDING, TOPICS


class _Assignment(Record):
    """Only what a topic is written from, so that a change to another event, or to the ranking, leaves it alone."""

    event_id: str
    articles: dict[str, Ref]
    follows: dict[str, Ref]


class _TopicOrder(Record):
    assignment: _Assignment
    quoted: Topic
    setback: FailedTry | None
    occasion: str
    entailment: str | None


_COMPOSE = Step[Topic]("compose_topic", 5, Topic)
_DRAFT = Step[Draft]("draft_topic", 3, Draft)


async def compose_topics(node: Node) -> NodeReport:
    policy, before = await node.read(POLICY), await node.read(REPAIRS, Repairs())
    evidence, known, events = await node.read(EVIDENCE), await node.read(KNOWN), (await node.read(RANKED_EVENTS)).kept
    articles = await node.load({url: evidence[url] for event in events for url in event.urls}, Article)
    caller = node.caller(policy, await node.read(READING))
    entailment = await _entailment(node, policy) if caller else None
    standing = await _standing(node, events, articles, entailment)
    assignments = [
        _Assignment(
            event_id=event.id,
            articles={url: evidence[url] for url in event.urls},
            follows={event.follows: known[event.follows]} if event.follows else {},
        )
        for event in events
        if event.id not in standing
    ]
    topics, unfit = await _quote(node, assignments, articles, {event.id for event in events if event.promoted})
    setbacks: dict[str, FailedTry] = {}
    if caller:
        fit = [each for each in assignments if each.event_id in topics]
        topics, setbacks = await _draft(node, policy, caller, entailment, fit, topics, articles, before)
    topics = {event.id: topic for event in events if (topic := (topics | standing).get(event.id))}
    for topic in topics.values():
        for disagreement in await to_thread(disagreements, topic, articles):
            node.flag(Phrase("“{title}”: {doubt}", topic.title, disagreement))

    failing = (*unfit, *setbacks)
    repairs = Repairs(unfit=before.unfit | unfit, setbacks=before.setbacks | setbacks, failing=failing)
    if repairs.unfit and len(topics) < policy.topics:
        reasons = joined("; ", dict.fromkeys(repairs.unfit.values()))
        detail = Phrase("{topics} failed the checks: {reasons}", count(len(repairs.unfit), "topic"), reasons)
        node.gap("unfit_topics", detail, ErrorClass.DETERMINISTIC_VALIDATION)
        if unfit:
            node.give_up("the repair loop", Failure(error_class=ErrorClass.SEMANTIC_UNCERTAINTY, detail=detail))
    await node.write(TOPICS, tuple(topics.values()))
    await node.write(REPAIRS, repairs)
    sentences = sum(len(topic.sentences) for topic in topics.values())
    summary = joined(", ", [count(len(topics), "topic"), count(sentences, "sentence")])
    if not failing:
        return NodeReport(summary)
    gain = 1 - len(set(failing) & set(before.failing)) / len(before.failing) if before.failing else None
    shortfall = Shortfall(detail=Phrase("{topics} failed the checks", count(len(failing), "topic")), gain=gain)
    return NodeReport(joined("; ", [summary, shortfall.detail]), shortfall=shortfall)


async def _standing(
    node: Node, events: Sequence[Event], articles: dict[str, Article], entailment: Entailment | None
) -> dict[str, Topic]:
    """The texts that were shown and still pass the checks, though their events have other articles now."""
    shown, standing = await node.read(STANDING, {}), {}
    for topic in (retold(shown[event.id], event, articles) for event in events if event.id in shown):
        verdict = await to_thread(verify, topic, articles, entailment) if topic.written_by else Verdict()
        if not (verdict.faults or faults(topic, articles)):
            standing[topic.id] = topic
            for doubt in verdict.doubts:
                node.flag(Phrase("“{title}”: {doubt}", topic.title, doubt))
    return standing


async def _quote(
    node: Node, assignments: Sequence[_Assignment], articles: dict[str, Article], promoted: set[str]
) -> tuple[dict[str, Topic], dict[str, str]]:
    """The topics that pass the checks, and why each other event has none. Both are by the event's id."""

    async def write(assignment: _Assignment) -> Topic:
        earlier = next(iter((await node.load(assignment.follows, KnownEvent)).values()), None)
        event = Event(id=assignment.event_id, urls=tuple(sorted(assignment.articles)))
        return await to_thread(compose, event, articles, earlier)

    topics: dict[str, Topic] = {}
    unfit: dict[str, str] = {}
    for each, topic in zip(assignments, await node.journal.try_each(_COMPOSE, assignments, write), strict=True):
        if isinstance(topic, Failure):
            unfit[each.event_id] = Phrase("Its topic could not be written.")
            continue
        if each.event_id in promoted:
            topic = await to_thread(with_any_opening, topic, articles)
        if found := faults(topic, articles):
            unfit[each.event_id] = joined(" ", found)
        else:
            topics[each.event_id] = topic
    return topics, unfit


async def _draft(
    node: Node,
    policy: Policy,
    caller: Caller,
    entailment: Entailment | None,
    assignments: Sequence[_Assignment],
    quoted: dict[str, Topic],
    articles: dict[str, Article],
    before: Repairs,
) -> tuple[dict[str, Topic], dict[str, FailedTry]]:
    """Each topic as the model wrote it, or still as quoted, and what the model should mend."""

    async def write(order: _TopicOrder) -> Draft:
        commission = await to_thread(Commission, order.quoted, articles, follow_up=bool(order.assignment.follows))
        try:
            answer, model = await caller.ask(commission.prompt(order.setback), partial(read_reply, shape=Answer))
        except Unusable as error:
            return Draft(setback=FailedTry(faults=(str(error),)))
        return await to_thread(commission.judge, answer, model, entailment)

    orders = [
        _TopicOrder(
            assignment=each,
            quoted=quoted[each.event_id],
            setback=before.setbacks.get(each.event_id),
            occasion=caller.occasion,
            entailment=policy.local_models.entailment if entailment else None,
        )
        for each in assignments
    ]
    topics, setbacks = dict(quoted), {}
    drafts = await node.journal.try_each(_DRAFT, orders, write, at_once=CALLS_AT_ONCE)
    for order, draft in zip(orders, drafts, strict=True):
        event_id = order.assignment.event_id
        instead = Phrase("“{title}” is made of quoted sentences", order.quoted.title)
        if isinstance(draft, Failure):
            kind = "model_capped" if draft.error_class is ErrorClass.POLICY_VIOLATION else "model_failed"
            node.gap(kind, joined(": ", [instead, draft.detail]), draft.error_class)
            node.give_up("the model", draft)
        elif draft.setback:
            tries = order.setback.tries + 1 if order.setback else 1
            setbacks[event_id] = draft.setback.model_copy(update={"tries": tries})
            listed = joined(" ", draft.setback.faults[:3])
            detail = Phrase("{instead}, because the model's text failed the checks. {listed}", instead, listed)
            node.gap("model_text_refused", detail, ErrorClass.DETERMINISTIC_VALIDATION)
        elif draft.topic:
            topics[event_id] = draft.topic
            for doubt in draft.doubts:
                node.flag(Phrase("“{title}”: {doubt}", draft.topic.title, doubt))
    return topics, setbacks


async def _entailment(node: Node, policy: Policy) -> Entailment | None:
    if not (name := policy.local_models.entailment):
        return None
    try:
        return await to_thread(load_entailment, name, node.home)
    except StepError as error:
        detail = Phrase("Support was judged by words alone, as {error}", error)
        node.do_without("local_model", detail, error.failure.error_class)
        return None
