"""The node that ranks the events, and chooses those that become topics."""

from asyncio import to_thread
from collections.abc import Sequence

from activities.edition.node import Node, NodeReport
from briefing.editorial.events.diversity import overlap_of
from briefing.editorial.events.line_up import line_up, topics_wanted
from briefing.editorial.events.ranks import rank
from briefing.news import Article, Event, LeftOut, Selection
from briefing.phrases import Phrase, joined
from briefing.policy import Policy
from briefing.run import state
from briefing.run.inputs import edits_by_event
from briefing.run.loops import Demotions, Repairs, Shortfall


async def rank_candidates(node: Node) -> NodeReport:
    policy, articles, edits = await node.read(state.POLICY), await node.articles(), await node.read(state.EDITS)
    events, held = (await node.read(state.ON_SUBJECT)).kept, set(await node.read(state.HELD))
    unfit, demoted = (await node.read(state.REPAIRS, Repairs())).unfit, await node.read(state.DEMOTIONS, Demotions())
    ranked = await to_thread(ranked_by_policy, [event for event in events if event.id not in unfit], articles, policy)
    wanted = topics_wanted(policy.topics, edits)
    added = (await node.read(state.READING)).added
    chosen = await to_thread(line_up, ranked, articles, wanted, edits, held, demoted.reasons, added=added)
    dropped = tuple(LeftOut(event=event, reason=unfit[event.id]) for event in events if event.id in unfit)
    await node.write(state.RANKED_EVENTS, Selection(kept=chosen.kept, left_out=chosen.left_out + dropped))
    summary = Phrase("{kept} chosen of {ranked}", len(chosen.kept), len(ranked))

    placed = {event_id for event_id, each in edits_by_event(edits, ranked).items() if each.place}
    fixed = placed | {event.id for event in chosen.kept if not held.isdisjoint(event.urls)}
    taken = {*placed, *demoted.reasons, *(event.id for event in chosen.kept)}
    runners_up = [event for event in ranked if event.id not in taken and not event.doubt]
    if not (overlap := await to_thread(overlap_of, chosen.kept, runners_up, articles, fixed)):
        await node.write(state.DEMOTIONS, demoted)
        return NodeReport(summary)
    await node.write(state.DEMOTIONS, Demotions(reasons=demoted.reasons | overlap.demotions, overlap=overlap.amount))
    gain = max(0.0, 1 - overlap.amount / demoted.overlap) if demoted.overlap else None
    shortfall = Shortfall(detail=overlap.detail, can_try=bool(overlap.demotions), gain=gain)
    return NodeReport(joined("; ", [summary, overlap.detail]), shortfall=shortfall)


def ranked_by_policy(events: Sequence[Event], articles: dict[str, Article], policy: Policy) -> tuple[Event, ...]:
    return rank(events, articles, {source.url: source.weight for source in policy.sources})
