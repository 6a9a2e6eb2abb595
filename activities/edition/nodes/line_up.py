"""The node that ranks the events, and chooses those that become topics: with a model's advice, if there is one."""

from asyncio import to_thread
from collections.abc import Mapping, Sequence
from functools import partial

from activities.edition.node import Node, NodeReport
from activities.edition.nodes.advice import advice_of
from activities.edition.nodes.lessons import turned_down
from briefing.editorial.events.advice import Advice
from briefing.editorial.events.diversity import overlap_of
from briefing.editorial.events.line_up import line_up, topics_wanted
from briefing.editorial.events.ranks import rank
from briefing.news import ON_SUBJECT, Article, Event, LeftOut, Selection
from briefing.phrases import Phrase, joined
from briefing.policy import Policy
from briefing.run import state
from briefing.run.inputs import Reading, TopicEdits, edits_by_event
from briefing.run.loops import Demotions, Repairs, Shortfall
from briefing.sources.identity import url_key


async def rank_candidates(node: Node) -> NodeReport:
    policy, articles, edits = await node.read(state.POLICY), await node.articles(), await _edits(node)
    reading, gated = await node.read(state.READING), await node.read(state.ON_SUBJECT)
    held, own = set(await node.read(state.HELD)), await node.read(state.OWN, ())
    unfit, demoted = (await node.read(state.REPAIRS, Repairs())).unfit, await node.read(state.DEMOTIONS, Demotions())
    by_rules = partial(ranked_by_policy, articles=articles, policy=policy)
    if policy.model and policy.model.judge and (caller := node.caller(policy, reading)):
        advice = await advice_of(
            node, caller, policy, gated, articles, by_rules, {url for each in edits for url in each.urls}
        )
        # A correction that changes the evidence gets a new answer, which must not unseat what was published.
        held.update(own)
    else:
        advice = Advice(await to_thread(by_rules, gated.kept))
    # What editors turned down on earlier days is kept from the model, even once one of them has asked for it back.
    earlier = await turned_down(node, edits)
    repeats = (await node.read(state.NEW_EVENTS)).left_out
    refused = [*gated.left_out, *repeats]
    every_event = [*gated.kept, *earlier.kept, *(each.event for each in (*earlier.left_out, *refused))]
    paired = edits_by_event(edits, every_event)
    overruled = {each.event.id: each for each in refused if _overrules(each.event, paired, own, reading)}
    unseen = [each.event for each in overruled.values() if all(each.event.id != other.id for other in advice.ranked)]
    events = [*advice.ranked, *await to_thread(by_rules, [*earlier.kept, *unseen])]

    paired = edits_by_event(edits, events)
    placed = {event_id for event_id, each in paired.items() if each.place}
    fixed = placed | {event.id for event in events if not held.isdisjoint(event.urls)}
    shown = {event_id for event_id, each in paired.items() if each.position is not None}
    # A near miss stays where the gate left it, unless the model or the editor wants it.
    unwanted = {each.event.id for each in gated.left_out} - advice.approved - fixed - overruled.keys()
    ranked = [event for event in events if event.id not in unwanted and event.id not in unfit]
    wanted = topics_wanted(policy.topics, edits, edits_by_event(edits, ranked))
    added = {*reading.added, *own}
    seat = partial(line_up, added=added, turned_down=advice.turned_down)
    chosen = await to_thread(seat, ranked, articles, wanted, edits, held, demoted.reasons)
    dropped = tuple(LeftOut(event=event, reason=unfit[event.id]) for event in events if event.id in unfit)
    left_out = chosen.left_out + dropped + earlier.left_out
    await node.write(state.RANKED_EVENTS, Selection(kept=chosen.kept, left_out=left_out))
    await node.write(state.EDITS, edits)
    written = ((event, paired[event.id].written) for event in chosen.kept if event.id in paired)
    await node.write(state.STANDING, {event.id: text for event, text in written if text and text.urls != event.urls})
    summary = Phrase("{kept} chosen of {ranked}", len(chosen.kept), len(ranked))

    on_its_word = advice.approved - fixed - {event.id for event in gated.kept if not event.doubt}
    for event in chosen.kept:
        title = articles[event.urls[0]].title
        if event.weakness and event.id not in fixed and added.isdisjoint(event.urls):
            node.flag(Phrase("The event of “{title}” runs for want of a better. {weakness}", title, event.weakness))
        if event.promoted and (against := overruled.get(event.id)):
            tell = node.flag if against in repeats else node.note
            tell(Phrase("An editor put in “{title}”, which the rules leave out. {reason}", title, against.reason))
        if event.id in (shown & advice.turned_down) - fixed and added.isdisjoint(event.urls):
            node.flag(
                Phrase("“{title}” keeps its place, though the model now turns it down. {advice}", title, event.advice)
            )
        if event.id in on_its_word:
            node.flag(Phrase("“{title}” is a topic only on the model's word. {advice}", title, event.advice))

    taken = {*placed, *demoted.reasons, *advice.turned_down, *(event.id for event in chosen.kept)}
    runners_up = [event for event in ranked if event.id not in taken and not event.doubt]
    if advice.approved:
        # Variety goes by the rules' scores. It may neither cost the model's lead nor seat what the model has not seen.
        fixed.add(advice.ranked[0].id)
        runners_up = sorted((each for each in runners_up if each.id in advice.approved), key=lambda each: -each.score)
    if not (overlap := await to_thread(overlap_of, chosen.kept, runners_up, articles, fixed | shown)):
        await node.write(state.DEMOTIONS, demoted)
        return NodeReport(summary)
    await node.write(state.DEMOTIONS, Demotions(reasons=demoted.reasons | overlap.demotions, overlap=overlap.amount))
    gain = max(0.0, 1 - overlap.amount / demoted.overlap) if demoted.overlap else None
    shortfall = Shortfall(detail=overlap.detail, can_try=bool(overlap.demotions), gain=gain)
    return NodeReport(joined("; ", [summary, overlap.detail]), shortfall=shortfall)


async def _edits(node: Node) -> tuple[TopicEdits, ...]:
    """An article that was put in by its address may have turned out to have another."""
    edits, evidence = await node.read(state.EDITS), await node.read(state.EVIDENCE)
    if all(url in evidence for each in edits if each.place == "promoted" for url in each.urls):
        return edits
    true = {key: each.item.url for each in await node.read(state.CANDIDATES) for key in each.keys}
    return tuple(
        each.model_copy(update={"urls": tuple(true.get(url_key(url), url) for url in each.urls)})
        if each.place == "promoted"
        else each
        for each in edits
    )


def _overrules(event: Event, paired: Mapping[str, TopicEdits], own: Sequence[str], reading: Reading) -> bool:
    """The gate's bar moves with the day's articles, and must not take away what was shown, worked on or published."""
    edits = paired.get(event.id)
    if edits and edits.place == "promoted":
        return True
    if edits and edits.position is not None and edits.shown_under == reading.policy:
        return event.relevance < ON_SUBJECT
    is_theirs = bool(edits and edits.is_wanted) or not set(own).isdisjoint(event.urls)
    return is_theirs and 0 < event.relevance < ON_SUBJECT


def ranked_by_policy(events: Sequence[Event], articles: dict[str, Article], policy: Policy) -> tuple[Event, ...]:
    return rank(events, articles, {source.name: source.weight for source in policy.every_source})
