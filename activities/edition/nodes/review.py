"""The nodes that ask for approval, hand the approved text to the outbox, and close the run."""

from asyncio import to_thread
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from activities.edition.node import Node, NodeReport
from activities.models.local import load_entailment
from briefing.edition import Topic
from briefing.editorial.subject.lessons import precedents
from briefing.failure import ErrorClass
from briefing.news import Article, Event
from briefing.phrases import Phrase, count, term
from briefing.run.contract import NodeOutcome
from briefing.run.risk import assess
from briefing.run.state import BRIEFING, EVIDENCE, POLICY
from briefing.run.status import RunCause
from settle.effects import DELIVERED, UNRESOLVED, Effect
from settle.sql import current_authority, effects_in, versions_in
from store import rechecks, reviews
from store.database import Transaction
from store.memory import lessons
from store.reports import deliveries
from store.reviews import approval, conflicts
from store.runs import LockedEdition, find_run, lifecycle
from store.upkeep import recovery


async def review_gate(node: Node) -> NodeReport:
    policy, findings = await node.read(POLICY), await node.findings()
    published = await node.query(reviews.published_request, node.edition)
    inputs = (await node.query(find_run, node.run_id)).inputs
    for warning in (*inputs.reading.warnings, *inputs.reading.unchecked):
        node.flag(warning)
    if not (topics := (await node.read(BRIEFING)).topics):
        if published:
            detail = Phrase("the correction leaves no topic, so the published version stands until it is withdrawn")
            node.gap("nothing_left", detail)
        elif inputs.touched or inputs.reading.warnings:
            node.gap("nothing_left", Phrase("the changes leave no topic. They are kept, and can be undone"))
        elif findings.gaps:
            detail = Phrase("no topic could be made, but with the other gaps this may not have been a quiet day")
            node.gap("no_topics", detail)
        else:
            node.gap("nothing_new", Phrase("every source was read, and none had anything new on the subject"))
        return NodeReport(Phrase("nothing to review"), NodeOutcome.NOTHING)
    digest = node.ref(BRIEFING)
    reopened = await node.query(_was_just_reopened, node.run_id)
    evidence = await node.read(EVIDENCE)
    articles = await node.load({url: evidence[url] for topic in topics for url in topic.urls}, Article)
    _flag_doubtful_pages(node, topics, articles)
    for url in sorted(articles.keys() & await node.query(rechecks.retracted_urls, node.edition)):
        node.flag(Phrase("a recheck has found that {url} is retracted", url))
    await _show_precedents(node, [topic for topic in topics if topic.urls], articles)
    findings = findings.model_copy(update={"flags": (*findings.flags, *node.produced.flags)})
    may_repeat = await node.query(recovery.may_repeat_lost_text, node.edition, policy.lookback_hours)
    changed = inputs.touched or reopened
    load = partial(load_entailment, home=node.home)
    risk = await to_thread(
        assess, policy, topics, articles, findings, changed=changed, may_repeat=may_repeat, load_entailment=load
    )
    reasons = risk.reasons
    if reasons and policy.review.mode == "optional":
        node.note(str(risk))

    def ask(locked: LockedEdition) -> None:
        reviews.open_request(locked, node.checkpoint_id, digest, reasons, timedelta(hours=policy.review.expires_hours))
        carried_over = not reopened and approval.carry_over_if_unchanged(locked, digest)
        if carried_over or conflicts.redraft_if_overtaken(locked):
            return
        if reasons:
            locked.move(RunCause.ASKED)
        else:
            approval.authorise(locked, "policy", "policy", str(risk))

    node.record(ask)
    versions = await node.query(lambda tx: versions_in(tx.db, node.edition.id))
    if versions and versions[-1].digest == digest and not versions[-1].revoked and not reopened:
        return NodeReport(Phrase("the text is the same as was published"))
    return NodeReport(Phrase("waiting for an editor") if reasons else Phrase("low risk, so the policy waives review"))


def _flag_doubtful_pages(node: Node, topics: Sequence[Topic], articles: dict[str, Article]) -> None:
    for topic in topics:
        for url in topic.urls:
            if articles[url].doubtful:
                node.flag(
                    Phrase(
                        "“{title}” cites {url}, which bears out little of its headline: check that it is the article",
                        topic.title,
                        url,
                    )
                )


async def _show_precedents(node: Node, topics: Sequence[Topic], articles: dict[str, Article]) -> None:
    if not (earlier := await node.query(lessons.for_review, node.edition, node.run_id)):
        return
    events = [Event(id=topic.id, urls=topic.urls) for topic in topics]
    for topic, like in zip(topics, await to_thread(precedents, events, articles, earlier), strict=True):
        for lesson in like:
            tell = node.flag if lesson.teaches else node.note
            tell(Phrase("“{title}” is like {lesson}", topic.title, lesson.in_words))


def _was_just_reopened(tx: Transaction, run_id: str) -> bool:
    run = find_run(tx, run_id)
    authority = current_authority(tx.db, run.edition.id)
    return authority is not None and run.inputs.reopened_in == authority.revision


async def publish(node: Node) -> NodeReport:
    def plan(locked: LockedEdition) -> None:
        at = lifecycle.position(locked)
        version = reviews.approved_version(locked.tx, at.run_id, at.revision, at.state.values[BRIEFING.name])
        assert version, "the gate has checked this, and only a refused commit could follow a change to it"
        locked.ledger.plan(version, by=f"{at.run_id} publish")
        locked.move(RunCause.PLANNED)

    node.record_intent(plan)
    return NodeReport(Phrase("the approved version is in the outbox"))


async def finalize_run(node: Node) -> NodeReport:
    if failure := node.failure:
        node.note_failure("run_failed", failure)
        node.record(lambda locked: lifecycle.stop(locked, RunCause.FAILED, failure.detail))
        return NodeReport(Phrase("the run failed"))

    def own_effects(tx: Transaction) -> list[Effect]:
        requests = reviews.requests_of(tx, node.run_id)
        version = requests[-1].version if requests else None
        return [effect for effect in effects_in(tx.db, node.edition.id) if effect.version == version]

    effects = await node.query(own_effects)
    for effect in effects:
        if effect.status in UNRESOLVED:
            detail = Phrase("{target} may or may not have it: {detail}", effect.target, effect.detail)
            node.gap("effect_unknown", detail, ErrorClass.SIDE_EFFECT_UNKNOWN)
        elif effect.status not in DELIVERED:
            detail = Phrase("{target} has not got it: {detail}", effect.target, effect.detail or term(effect.status))
            node.gap("undelivered", detail)
    if effects:
        for target in await node.query(deliveries.left_behind, node.edition.id):
            node.gap(
                "old_address",
                Phrase("an earlier address of {target} keeps an earlier text. Only a withdrawal goes there", target),
            )
    gaps = len((await node.findings()).gaps) + len(node.produced.gaps)

    def finish(locked: LockedEdition) -> None:
        if gaps:
            locked.move_if_possible(RunCause.GAP)
        locked.move(RunCause.FINISHED)

    node.record(finish)
    delivered = sum(effect.status in DELIVERED for effect in effects)
    return NodeReport(Phrase("delivered to {targets}, {gaps}", count(delivered, "target"), count(gaps, "gap")))
