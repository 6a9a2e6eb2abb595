"""The node that groups the day's articles into events."""

from functools import partial

from activities.edition.node import Node, NodeReport
from activities.edition.nodes.meaning import with_meaning
from briefing.editorial.events.groups import group
from briefing.phrases import Phrase, count
from briefing.run import state


async def normalize_events(node: Node) -> NodeReport:
    policy, articles = await node.read(state.POLICY), await node.articles()
    events = await with_meaning(node, policy, partial(group, articles), Phrase("Articles were grouped"))
    await node.write(state.EVENTS, events)
    return NodeReport(count(len(events), "event"))
