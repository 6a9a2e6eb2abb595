"""The nodes that go from articles to the few events worth a topic. The rules are in `briefing.editorial`."""

from asyncio import to_thread
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from activities.edition.node import Node, NodeReport
from activities.models.local import Embedder
from briefing.editorial import sufficiency
from briefing.editorial.diversity import overlap_of
from briefing.editorial.grouping import group
from briefing.editorial.line_up import line_up, topics_wanted
from briefing.editorial.memory import KnownEvent, link
from briefing.editorial.ranking import rank
from briefing.editorial.subject import gate
from briefing.failure import StepError
from briefing.news import Article, Event, LeftOut, Selection
from briefing.phrases import Phrase, count, joined
from briefing.policy import Policy
from briefing.run import state
from briefing.run.inputs import edits_by_event
from briefing.run.loops import Demotions, Repairs, Shortfall, Wanted
from store import memory

T = TypeVar("T")


async def grouped(node: Node, policy: Policy, articles: Mapping[str, Article]) -> tuple[Event, ...]:
    return await _judge(node, policy, partial(group, articles), Phrase("Articles were grouped"))


async def judge_subject(
    node: Node, policy: Policy, events: Sequence[Event], articles: Mapping[str, Article]
) -> Selection:
    rule = partial(gate, events, articles, policy.about, include=policy.include, exclude=policy.exclude)
    return await _judge(node, policy, rule, Phrase("The subject was judged"))


async def _judge(node: Node, policy: Policy, rule: Callable[..., T], what: str) -> T:
    if name := policy.local_models.embeddings:
        try:
            return await to_thread(lambda: rule(embed=Embedder(name, node.home)))
        except StepError as error:
            detail = Phrase("{what} by words alone, as {error}", what, error)
            node.do_without("local_model", detail, error.failure.error_class)
    return await to_thread(rule)


async def normalize_events(node: Node) -> NodeReport:
    events = await grouped(node, await node.read(state.POLICY), await node.articles())
    await node.write(state.EVENTS, events)
    return NodeReport(count(len(events), "event"))


async def dedupe_and_link(node: Node) -> NodeReport:
    published = await node.query(memory.published_events, node.edition)
    known = await node.load(published, KnownEvent)
    own = await node.query(memory.own_events, node.edition)
    # What this edition has published stays in its correction, though a later date may since have followed it up.
    ours, others = [], []
    for event in await node.read(state.EVENTS):
        if followed := [own[url] for url in event.urls if url in own]:
            ours.append(event.model_copy(update={"follows": followed[0] if followed[0] in known else None}))
        else:
            others.append(event)
    linked = await to_thread(link, others, await node.articles(), list(known.values()))
    new = Selection(kept=tuple(sorted([*ours, *linked.kept], key=lambda event: event.urls)), left_out=linked.left_out)
    await node.write(state.KNOWN, published)
    await node.write(state.NEW_EVENTS, new)
    return NodeReport(Phrase("{kept} new, {left_out} already published", len(new.kept), len(new.left_out)))


async def domain_gate(node: Node) -> NodeReport:
    policy, articles = await node.read(state.POLICY), await node.articles()
    wanted = await node.read(state.WANTED, Wanted())
    on_subject = await judge_subject(node, policy, (await node.read(state.NEW_EVENTS)).kept, articles)
    if wanted.first_evidence:
        first = await node.load_one(wanted.first_evidence, state.EVIDENCE.type)
        on_subject = sufficiency.without_strays(on_subject, first)
    passed = await to_thread(sufficiency.with_enough_evidence, on_subject, articles, policy.evidence.articles)
    await node.write(state.ON_SUBJECT, passed)
    summary = Phrase("{kept} on the subject, {left_out} not", len(on_subject.kept), len(on_subject.left_out))

    short: list[Event] = []
    if len(passed.kept) < len(on_subject.kept):
        ranked = await to_thread(_ranked, on_subject.kept, articles, policy)
        short = sufficiency.worth_more_evidence(ranked, {event.id for event in passed.kept}, articles, policy.topics)
    if not short:
        await node.write(state.WANTED, wanted)
        return NodeReport(summary)
    can_search = policy.evidence.searxng_url is not None
    leads, shortfall = sufficiency.next_leads(short, articles, wanted.leads, can_search=can_search)
    for event in short:
        url = event.urls[0]
        title = articles[url].title
        node.note(Phrase("“{title}” might have been a topic, but too little of it could be read: {url}", title, url))
    first_evidence = wanted.first_evidence or node.ref(state.EVIDENCE)
    await node.write(state.WANTED, Wanted(leads=(*wanted.leads, *leads), first_evidence=first_evidence))
    return NodeReport(joined(", ", [summary, shortfall.detail]), shortfall=shortfall)


async def rank_candidates(node: Node) -> NodeReport:
    policy, articles, edits = await node.read(state.POLICY), await node.articles(), await node.read(state.EDITS)
    events, held = (await node.read(state.ON_SUBJECT)).kept, set(await node.read(state.HELD))
    unfit, demoted = (await node.read(state.REPAIRS, Repairs())).unfit, await node.read(state.DEMOTIONS, Demotions())
    ranked = await to_thread(_ranked, [event for event in events if event.id not in unfit], articles, policy)
    wanted = topics_wanted(policy.topics, edits)
    chosen = await to_thread(line_up, ranked, articles, wanted, edits, held, demoted.reasons)
    dropped = tuple(LeftOut(event=event, reason=unfit[event.id]) for event in events if event.id in unfit)
    await node.write(state.RANKED_EVENTS, Selection(kept=chosen.kept, left_out=chosen.left_out + dropped))
    summary = Phrase("{kept} chosen of {ranked}", len(chosen.kept), len(ranked))

    placed = {event_id for event_id, each in edits_by_event(edits, ranked).items() if each.place}
    fixed = placed | {event.id for event in chosen.kept if not held.isdisjoint(event.urls)}
    taken = {*placed, *demoted.reasons, *(event.id for event in chosen.kept)}
    runners_up = [event for event in ranked if event.id not in taken]
    if not (overlap := await to_thread(overlap_of, chosen.kept, runners_up, articles, fixed)):
        await node.write(state.DEMOTIONS, demoted)
        return NodeReport(summary)
    await node.write(state.DEMOTIONS, Demotions(reasons=demoted.reasons | overlap.demotions, overlap=overlap.amount))
    gain = max(0.0, 1 - overlap.amount / demoted.overlap) if demoted.overlap else None
    shortfall = Shortfall(detail=overlap.detail, can_try=bool(overlap.demotions), gain=gain)
    return NodeReport(joined("; ", [summary, overlap.detail]), shortfall=shortfall)


def _ranked(events: Sequence[Event], articles: dict[str, Article], policy: Policy) -> tuple[Event, ...]:
    return rank(events, articles, {source.url: source.weight for source in policy.sources})
