"""The nodes that group the day's articles into events, and tell a development of a published story from a repeat."""

from asyncio import to_thread
from functools import partial

from activities.edition.node import Node, NodeReport
from activities.edition.nodes.meaning import with_meaning
from briefing.editorial.events.chronicle import Chronicle
from briefing.editorial.events.groups import group
from briefing.editorial.events.stories import KnownEvent, link
from briefing.news import Selection
from briefing.phrases import Phrase, count
from briefing.run import state
from briefing.run.ages import with_age
from briefing.run.inputs import regrouped
from store import memory


async def normalize_events(node: Node) -> NodeReport:
    policy, articles = await node.read(state.POLICY), await node.articles()
    events = await with_meaning(node, policy, partial(group, articles), Phrase("Articles were grouped"))
    await node.write(state.EVENTS, tuple(with_age(event, articles, policy, node.edition.day) for event in events))
    return NodeReport(count(len(events), "event"))


async def dedupe_and_link(node: Node) -> NodeReport:
    published = await node.query(memory.published_events, node.edition)
    known = await node.load(published, KnownEvent)
    chronicle = Chronicle(await node.query(memory.published_topics, node.edition), known)
    own = await node.query(memory.own_events, node.edition)
    policy, articles = await node.read(state.POLICY), await node.articles()
    # Here, and not where articles are grouped, so that an edit does not have the whole day grouped again.
    events = regrouped(await node.read(state.EVENTS), await node.read(state.EDITS))
    # What this edition has published stays in its correction, though a later date may since have followed it up.
    ours, others = [], []
    for event in (with_age(each, articles, policy, node.edition.day) for each in events):
        if followed := [own[url] for url in event.urls if url in own]:
            ours.append(event.model_copy(update={"follows": followed[0] if followed[0] in known else None}))
        else:
            others.append(event)
    linked = await to_thread(link, others, articles, list(known.values()), topics=chronicle.topics)
    new = Selection(kept=tuple(sorted([*ours, *linked.kept], key=lambda event: event.urls)), left_out=linked.left_out)
    await node.write(state.KNOWN, published)
    await node.write(
        state.STORIES, {each.follows: chronicle.story_of(each.follows) for each in new.kept if each.follows}
    )
    await node.write(state.NEW_EVENTS, new)
    return NodeReport(Phrase("{kept} new, {left_out} already published", len(new.kept), len(new.left_out)))
