"""Workflows that other processes load too: a bindery folds sheets, has a cover printed elsewhere, and ships."""

from nightdesk.kernel import Pending, Run, action, target, workflow
from tests.kernel.world import tell


@action(version=1, attempts=1)
async def fold(sheet: int) -> int:
    await tell("fold", sheet)
    return 2 * sheet


@action(version=1, attempts=1)
async def sew(pages: int) -> int:
    await tell("sew", pages)
    return pages


@action(version=1)
async def print_cover(title: str) -> str | Pending:
    return await tell("print_cover", title) or Pending(f"job for {title}")


@target(guarantee="plain", timeout_seconds=1)
async def ship(pages: int) -> str:
    await tell("ship", pages)
    return "shipped"


@workflow("book", version=1)
async def book(run: Run, sheets: list[int]) -> str:
    pages = await run.call(sew, sum(await run.map(fold, sheets)))
    if not await run.ask("Ship it?", about={"pages": pages}):
        return "kept"
    return await run.publish(ship, pages)


@workflow("cover", version=1)
async def cover(run: Run, title: str) -> str:
    printed = await run.call(print_cover, title)
    await run.call(sew, len(printed))
    return printed
