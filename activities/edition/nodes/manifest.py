"""The nodes that put on record which runtime, inputs and policy a run has."""

import asyncio
from importlib.metadata import version

from activities.edition.journal import Step
from activities.edition.node import Node, NodeReport
from briefing.failure import BadInput, ErrorClass, Failure, StepError
from briefing.phrases import Phrase, count, joined
from briefing.policy import Policy
from briefing.policy.runs import Tool
from briefing.run.state import EDITS, POLICY, READING, REMARKS
from briefing.run.status import RunCause
from store import memory
from store.runs import LockedEdition, find_run

_READ_POLICY = Step[Policy]("read_policy", 1, Policy)
_PROFILE = {"nightdesk_version": version("nightdesk"), "effect_ledger": "enabled"}


async def run_init(node: Node) -> NodeReport:
    inputs = (await node.query(find_run, node.run_id)).inputs
    await node.write(READING, inputs.reading)
    await node.write(EDITS, inputs.topics)
    await node.write(REMARKS, inputs.remarks)
    runtime = node.runtime | _PROFILE
    node.record(lambda locked: locked.move_if_possible(RunCause.STARTED, started_at=locked.tx.now, runtime=runtime))
    return NodeReport(Phrase("run {run_id}", node.run_id))


async def load_domain_policy(node: Node) -> NodeReport:
    async def read(_: str) -> Policy:
        try:
            return await asyncio.to_thread(node.read_policy_file)
        except BadInput as error:
            raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, str(error)) from None

    reading = await node.read(READING)
    if reading.policy:
        policy: Policy | Failure = await node.load_one(reading.policy, Policy)
    else:
        (policy,) = await node.journal.try_each(_READ_POLICY, [reading.id], read)
    if isinstance(policy, Failure):
        return NodeReport.failed(policy)
    policy_version = await node.write(POLICY, policy)

    def record(locked: LockedEdition) -> None:
        locked.update(policy=policy_version, runtime=(locked.run.runtime or {}) | _profiles(policy))
        memory.note_policy(locked.tx, node.edition.domain, policy_version)

    node.record(record)
    return NodeReport(joined(", ", [count(len(policy.sources), "source"), count(len(policy.targets), "target")]))


def _profiles(policy: Policy) -> dict[str, str]:
    models = [model.name for model in policy.model.in_turn] if policy.model else ["quoted-sentences"]
    local = filter(None, (policy.local_models.embeddings, policy.local_models.entailment))
    searches = policy.evidence.searxng_url or any(source.search for source in policy.every_source)
    tools = [each for each in policy.allowed_tools if each is not Tool.WEB_SEARCH or searches]
    return {"model_profile": ", ".join([*models, *local]), "tool_profile": " ".join(tools)}
