"""The node that groups the day's articles into events."""

from collections.abc import Mapping
from functools import partial

from activities.edition.node import Node, NodeReport
from activities.edition.nodes.meaning import with_meaning
from briefing.editorial.events.groups import group
from briefing.news import Article, Event
from briefing.phrases import Phrase, count
from briefing.policy import Policy
from briefing.run import state


async def grouped(node: Node, policy: Policy, articles: Mapping[str, Article]) -> tuple[Event, ...]:
    return await with_meaning(node, policy, partial(group, articles), Phrase("Articles were grouped"))


async def normalize_events(node: Node) -> NodeReport:
    events = await grouped(node, await node.read(state.POLICY), await node.articles())
    await node.write(state.EVENTS, events)
    return NodeReport(count(len(events), "event"))
