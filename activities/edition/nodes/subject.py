"""The node that keeps the events that are on the subject, and asks for more evidence where they lack it."""

from asyncio import to_thread
from collections.abc import Mapping, Sequence
from functools import partial

from activities.edition.node import Node, NodeReport
from activities.edition.nodes.line_up import ranked_by_policy
from activities.edition.nodes.meaning import with_meaning
from briefing.editorial.events import sufficiency
from briefing.editorial.subject.gate import gate
from briefing.news import Article, Event, Selection
from briefing.phrases import Phrase, joined
from briefing.policy import Policy
from briefing.run import state
from briefing.run.loops import Wanted


async def judge_subject(
    node: Node, policy: Policy, events: Sequence[Event], articles: Mapping[str, Article]
) -> Selection:
    rule = partial(gate, events, articles, policy.about, include=policy.include, exclude=policy.exclude)
    return await with_meaning(node, policy, rule, Phrase("The subject was judged"))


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
        ranked = await to_thread(ranked_by_policy, on_subject.kept, articles, policy)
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
