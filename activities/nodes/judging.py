"""Grouping and the gate, with the policy's embedding model where it names one."""

from asyncio import to_thread
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from activities.local_models.embedding import Embedder
from activities.node import Node
from briefing.editorial.grouping import group
from briefing.editorial.subject import gate
from briefing.failure import StepError
from briefing.news import Article, Event, Selection
from briefing.policy import Policy

T = TypeVar("T")


async def grouped(node: Node, policy: Policy, articles: Mapping[str, Article]) -> tuple[Event, ...]:
    return await _judge(node, policy, partial(group, articles), "Articles were grouped")


async def on_subject(node: Node, policy: Policy, events: Sequence[Event], articles: Mapping[str, Article]) -> Selection:
    rule = partial(gate, events, articles, policy.about, include=policy.include, exclude=policy.exclude)
    return await _judge(node, policy, rule, "The subject was judged")


async def _judge(node: Node, policy: Policy, rule: Callable[..., T], what: str) -> T:
    if name := policy.local_models.embeddings:
        try:
            return await to_thread(lambda: rule(embed=Embedder(name, node.home)))
        except StepError as error:
            node.do_without("local_model", f"{what} by words alone, as {error}", error.failure.error_class)
    return await to_thread(rule)
