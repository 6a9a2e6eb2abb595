"""One turn of an agent. The only module of the kernel that knows pydantic-ai."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, RunContext, TextPart, exceptions
from pydantic_ai.agent import AbstractAgent, AgentRunResult
from pydantic_ai.capabilities import AbstractCapability, ReinjectSystemPrompt
from pydantic_ai.messages import ModelMessage, ModelMessagesTypeAdapter, ModelRequest, ModelResponse, repair_messages
from pydantic_core import to_jsonable_python

from activities.kernel.context import CALL_CONTEXT
from activities.kernel.step import current_step
from activities.models.bounds import MAX_AGENT_REPLY_BYTES, ReplyTooLarge, replies_limited_to
from kernel.errors import Refused
from kernel.messages import Cursor, Entry, Turn
from settle import fingerprint
from store import values
from store.kernel import sessions
from store.kernel.runs import LockedRun

# Another attempt would fail the same way, or would get round a limit that the user has set.
_FINAL = (
    exceptions.UserError,
    exceptions.UsageLimitExceeded,
    exceptions.ModelRequestRejectedError,
    exceptions.ModelQuotaExceededError,
    exceptions.ContentFilterError,
    exceptions.ToolRetriesExceeded,
    exceptions.OutputRetriesExceeded,
    ReplyTooLarge,
)


async def take(agent: AbstractAgent[Any, Any], at: Cursor, turn: Turn) -> Entry | None:
    """The agent's reply. To `continue` where it has nothing to do, that is the entry at the cursor."""
    context, step = CALL_CONTEXT.get(), current_step()
    past = await context.write(lambda locked: sessions.past(locked, at, step.key))
    results = _results(past.last, turn)
    if turn.message is None and results is None and not (past.last and past.last.role == "user"):
        return past.last
    said = [] if turn.message is None else [Entry(id=_id(step.key, "user"), role="user", message=turn.message)]
    try:
        result = await agent.run(
            message_history=_loaded(past.draft) or _history(_loaded(past.messages), [*past.since, *said]),
            deferred_tool_results=None if past.draft else results,
            model=past.model or (None if agent.model else step.context.get("model")),
            deps=past.initial,
            conversation_id=at.session,
            # pydantic-ai adds a system prompt only to an empty history.
            capabilities=[ReinjectSystemPrompt(), _DraftKeeper(), _ReplyLimit()],
            infer_name=False,
        )
    except _FINAL as error:
        raise Refused(f"{type(error).__name__}: {error}") from error
    reply, messages = _reply(_id(step.key, "assistant"), result), _packed(result.all_messages())

    def record(locked: LockedRun) -> Entry:
        sessions.append(locked, sessions.append(locked, at, said[0]) if said else at, reply, messages)
        sessions.drop_draft(locked, step.key)
        return reply

    return await context.write(record, as_result=True)


@dataclass
class _ReplyLimit(AbstractCapability[Any]):
    """Only the model's: what a tool downloads is the tool's own affair."""

    async def wrap_model_request(self, ctx: RunContext[Any], *, request_context: Any, handler: Any) -> ModelResponse:
        with replies_limited_to(MAX_AGENT_REPLY_BYTES):
            response: ModelResponse = await handler(request_context)
        return response


@dataclass
class _DraftKeeper(AbstractCapability[Any]):
    """Records each call for tools and each round of their results, so that the next attempt goes on from there."""

    async def after_node_run(self, ctx: RunContext[Any], *, node: Any, result: Any) -> Any:
        tools_are_next = Agent.is_model_request_node(node) and Agent.is_call_tools_node(result)
        if Agent.is_call_tools_node(node) and Agent.is_model_request_node(result):
            await self._keep([*ctx.messages, result.request])
        elif tools_are_next and result.model_response.tool_calls:
            await self._keep(ctx.messages)
        return result

    async def _keep(self, messages: Sequence[ModelMessage]) -> None:
        key, packed = current_step().key, _packed(messages)
        await CALL_CONTEXT.get().write(lambda locked: sessions.keep_draft(locked, key, packed))


def _results(last: Entry | None, turn: Turn) -> DeferredToolResults | None:
    needs = {call["id"]: call["needs"] for call in last.data} if last and last.status == "waiting" else {}
    if needs and turn.mode == "prompt":
        raise Refused("the agent is waiting: continue with answers, steer it, or leave a followup")
    if not turn.answers:
        return None
    if set(turn.answers) != set(needs):
        raise Refused(f"the answers are for {sorted(turn.answers)}, and the agent waits for {sorted(needs)}")
    approvals = {call: answer for call, answer in turn.answers.items() if needs[call] == "approval"}
    if unclear := [call for call, answer in approvals.items() if not isinstance(answer, bool)]:
        raise Refused(f"{unclear[0]} needs an approval, which is True or False")
    calls = {call: answer for call, answer in turn.answers.items() if call not in approvals}
    return DeferredToolResults(approvals=approvals, calls=calls)


def _history(messages: list[ModelMessage], since: Sequence[Entry]) -> list[ModelMessage]:
    """Anything said after the agent began to wait closes the calls that it waited for, unanswered."""
    added = [
        ModelRequest.user_text_prompt(each.message) if each.role == "user" else ModelResponse([TextPart(each.message)])
        for each in since
    ]
    return [*repair_messages(messages), *added] if added else messages


def _reply(entry_id: str, result: AgentRunResult[Any]) -> Entry:
    output, text = result.output, result.response.text or ""
    if isinstance(output, str):
        return Entry(id=entry_id, role="assistant", message=output)
    if not isinstance(output, DeferredToolRequests):
        return Entry(id=entry_id, role="assistant", message=text, data=to_jsonable_python(output))
    calls = [
        {"id": call.tool_call_id, "tool": call.tool_name, "arguments": call.args_as_dict(), "needs": needs}
        for needs, some in (("approval", output.approvals), ("result", output.calls))
        for call in some
    ]
    return Entry(id=entry_id, role="assistant", message=text, data=calls, status="waiting")


def _id(key: str, role: str) -> str:
    return fingerprint([key, role])[:32]


def _packed(messages: Sequence[ModelMessage]) -> list[values.Packed]:
    """One by one, so that the turns of a session share what they have in common."""
    return [values.pack(ModelMessagesTypeAdapter.dump_json([each]).decode()) for each in messages]


def _loaded(texts: Sequence[str]) -> list[ModelMessage]:
    return [message for text in texts for message in ModelMessagesTypeAdapter.validate_json(text)]
