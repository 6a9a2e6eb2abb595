"""The nodes that go from articles to the few events worth a topic. The rules are in `briefing.editorial`."""

from asyncio import to_thread

from activities.node import Node, Report
from briefing.editorial.grouping import group
from briefing.editorial.line_up import line_up, topics_wanted
from briefing.editorial.memory import KnownEvent, link
from briefing.editorial.ranking import rank
from briefing.editorial.subject import gate
from briefing.news import LeftOut, Selection
from briefing.state import EDITS, EVENTS, KNOWN, NEW_EVENTS, ON_SUBJECT, POLICY, RANKED_EVENTS, UNFIT
from briefing.wording import count
from store import memory


async def normalize_events(node: Node) -> Report:
    events = await to_thread(group, await node.articles())
    await node.write(EVENTS, events)
    return Report(count(len(events), "event"))


async def dedupe_and_link(node: Node) -> Report:
    published = await node.recall(memory.published_events, node.edition)
    known = await node.load(published, KnownEvent)
    own = await node.recall(memory.own_events, node.edition)
    # What this edition has published stays in its correction, though a later date may since have followed it up.
    ours, others = [], []
    for event in await node.read(EVENTS):
        if followed := [own[url] for url in event.urls if url in own]:
            ours.append(event.model_copy(update={"follows": followed[0] if followed[0] in known else None}))
        else:
            others.append(event)
    linked = await to_thread(link, others, await node.articles(), list(known.values()))
    new = Selection(kept=tuple(sorted([*ours, *linked.kept], key=lambda event: event.urls)), left_out=linked.left_out)
    await node.write(KNOWN, published)
    await node.write(NEW_EVENTS, new)
    return Report(f"{len(new.kept)} new, {len(new.left_out)} already published")


async def domain_gate(node: Node) -> Report:
    policy, new = await node.read(POLICY), await node.read(NEW_EVENTS)
    passed = await to_thread(gate, new.kept, await node.articles(), policy.about)
    await node.write(ON_SUBJECT, passed)
    return Report(f"{len(passed.kept)} on the subject, {len(passed.left_out)} not")


async def rank_candidates(node: Node) -> Report:
    policy, articles = await node.read(POLICY), await node.articles()
    events, unfit = (await node.read(ON_SUBJECT)).kept, await node.read(UNFIT, {})
    fit = [event for event in events if event.id not in unfit]
    edits = await node.read(EDITS)
    chosen = await to_thread(lambda: line_up(rank(fit, articles), articles, topics_wanted(policy.topics, edits), edits))
    dropped = tuple(LeftOut(event=event, reason=unfit[event.id]) for event in events if event.id in unfit)
    await node.write(RANKED_EVENTS, Selection(kept=chosen.kept, left_out=chosen.left_out + dropped))
    return Report(f"{len(chosen.kept)} chosen of {len(fit)}")
