"""How the node that ranks the events asks the policy's model about the best of them."""

from asyncio import to_thread
from collections.abc import Callable, Collection, Mapping, Sequence

from activities.edition.journal import Step
from activities.edition.node import Node
from activities.models.caller import Caller
from briefing.editorial.events.advice import Advice, advice_on, split
from briefing.editorial.events.kinds import is_news
from briefing.editorial.events.short_list import Opinion, Question, questions
from briefing.editorial.events.sufficiency import full_reports
from briefing.editorial.subject.filters import Filter
from briefing.failure import ErrorClass, Failure, StepError
from briefing.news import Article, Event, Selection
from briefing.phrases import Phrase
from briefing.policy import Policy
from briefing.prompts import Prompt, Unusable
from briefing.record import Record
from briefing.run.state import STORIES


class _JudgingOrder(Record):
    """Only what the model is shown, so that neither an edit nor another lap asks it again."""

    prompt: Prompt
    occasion: str


_JUDGE = Step[tuple[Opinion, ...]]("judge_events", 1, tuple[Opinion, ...])


async def advice_of(
    node: Node,
    caller: Caller,
    policy: Policy,
    gated: Selection,
    articles: Mapping[str, Article],
    rank: Callable[[Sequence[Event]], Sequence[Event]],
    grouped: Collection[str],
) -> Advice:
    """It ranks the gate's near misses too. The model is shown more only while it has approved too few.

    It splits off none of the articles that an editor has `grouped`, or has been shown in a topic.
    """
    ranked, near_misses = await to_thread(rank, gated.kept), await to_thread(_near_misses, gated, articles, policy)
    events, included = [*ranked, *near_misses], await to_thread(_included, ranked, articles, policy)
    # The rules know an opinion or a list by its label and its address, which the model is not shown.
    news = await to_thread(lambda: [event for event in ranked if is_news(event.urls, articles)])
    stories = await node.read(STORIES, {})
    short_list = questions(news, near_misses, articles, policy.about, stories)
    opinions: dict[str, Opinion] = {}
    answer: tuple[Opinion, ...] | Failure = ()
    while len(advice_on(events, opinions, included).approved) < policy.topics:
        if not (question := await to_thread(next, short_list, None)):
            break
        if isinstance(answer := await _ask(node, caller, question), Failure):
            kind = "model_capped" if answer.error_class is ErrorClass.POLICY_VIOLATION else "model_failed"
            detail = Phrase("The rules ranked what the model was to judge: {detail}", answer.detail)
            node.gap(kind, detail, answer.error_class)
            break
        for opinion in answer:
            # Where it agrees with the gate about a near miss, nothing changes.
            if opinion.verdict == "news" or question.events[opinion.id] not in near_misses:
                given = question.resolved(opinion)
                opinions[given.id] = given.model_copy(
                    update={"strays": tuple(u for u in given.strays if u not in grouped)}
                )

    trimmed, strays = await to_thread(split, events, opinions, articles, policy.evidence.articles)
    advice = advice_on(await to_thread(rank, trimmed), opinions, included, cut_short=isinstance(answer, Failure))
    # A stray comes straight after what the model has approved, as it may be news that no one has looked at.
    place = len(advice.approved)
    in_order = (*advice.ranked[:place], *strays, *advice.ranked[place:])
    return Advice(in_order, advice.approved, advice.turned_down | {event.id for event in strays})


def _near_misses(gated: Selection, articles: Mapping[str, Article], policy: Policy) -> list[Event]:
    """Those with enough evidence to be topics, nearest first. Without `about`, a model cannot tell what they missed."""
    near = [
        each.event for each in gated.left_out if each.remedy and policy.about and is_news(each.event.urls, articles)
    ]
    enough = [event for event in near if full_reports(event, articles) >= policy.evidence.articles]
    return sorted(enough, key=lambda event: (-event.relevance, event.id))


def _included(events: Sequence[Event], articles: Mapping[str, Article], policy: Policy) -> set[str]:
    rules = Filter(policy.include)
    return {
        event.id
        for event in events
        if any(rules.for_origin(articles[url]) or rules.for_words(articles[url]) for url in event.urls)
    }


async def _ask(node: Node, caller: Caller, question: Question) -> tuple[Opinion, ...] | Failure:
    async def judge(order: _JudgingOrder) -> tuple[Opinion, ...]:
        try:
            opinions, _ = await caller.ask(order.prompt, question.read)
        except Unusable as error:
            raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, str(error)) from None
        return opinions

    order = _JudgingOrder(prompt=question.prompt, occasion=caller.occasion)
    (answer,) = await node.journal.try_each(_JUDGE, [order], judge)
    return answer
