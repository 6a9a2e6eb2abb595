"""An agent whose model is the tests' world, and a workflow that other processes load too."""

from pydantic_ai import Agent, CallDeferred, DeferredToolRequests, RunContext
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from nightdesk.kernel import Run, workflow
from nightdesk.kernel.agents import Agents, Profile
from tests.kernel.world import tell


async def respond(messages, _):
    """It calls the tool that a message such as `!count` names, and otherwise repeats what it was last told."""
    seen = [str(getattr(part, "content", None) or part.tool_name) for each in messages for part in each.parts]
    await tell("model", seen)
    if seen[-1].startswith("!"):
        return ModelResponse([ToolCallPart(seen[-1][1:], {}, f"call-{len(seen)}")])
    return ModelResponse([TextPart(f"re {seen[-1]}")])


agent = Agent(FunctionModel(respond), output_type=[str, DeferredToolRequests])
clerk = Profile("clerk", agent, version=1, attempts=1)


@agent.tool
async def count(ctx: RunContext) -> str:
    await tell("count", ctx.deps)
    return "seven"


@agent.tool_plain(requires_approval=True)
async def sell() -> str:
    await tell("sell")
    return "sold"


@agent.tool_plain
async def weigh() -> str:
    raise CallDeferred


async def said(session):
    return [entry.message for entry in await session.transcript()]


@workflow("stocktake", version=1)
async def stocktake(run: Run, messages: list[str]) -> list[str]:
    session = await Agents(run).acquire(clerk, "shop", {"shelf": 3})
    for message in messages:
        if message == "wait":
            await run.ask("Go on?")
        else:
            await session.invoke(message)
    return await said(session)
