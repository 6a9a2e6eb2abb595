"""Runs an editorial rule with the policy's embedding model, or by words alone if that cannot be had."""

from asyncio import to_thread
from collections.abc import Callable
from typing import TypeVar

from activities.edition.node import Node
from activities.models.local import Embedder
from briefing.failure import StepError
from briefing.phrases import Phrase
from briefing.policy import Policy

T = TypeVar("T")


async def with_meaning(node: Node, policy: Policy, rule: Callable[..., T], what: str) -> T:
    if name := policy.local_models.embeddings:
        try:
            return await to_thread(lambda: rule(embed=Embedder(name, node.home)))
        except StepError as error:
            detail = Phrase("{what} by words alone, as {error}", what, error)
            node.do_without("local_model", detail, error.failure.error_class)
    return await to_thread(rule)
