"""The tools that a domain lets its nodes use."""

from difflib import get_close_matches
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator


class Tool(StrEnum):
    WEB_SEARCH = "web_search"
    WEB_FETCH = "web_fetch"
    SOURCE_PARSER = "source_parser"
    LOCAL_STORE = "local_store"
    DRAFT_WRITER = "draft_writer"


EVERY_TOOL = tuple(Tool)
ESSENTIAL_TOOLS = tuple(tool for tool in Tool if tool is not Tool.WEB_SEARCH)
"""Without any one of these, no edition can be made."""


def _named(given: Any) -> Tool:
    name = str(given).strip().lower().replace("-", "_").replace(" ", "_")
    if name in EVERY_TOOL:
        return Tool(name)
    close = get_close_matches(name[:100], EVERY_TOOL, n=1)
    hint = f"did you mean {close[0]}?" if close else f"the tools are {', '.join(EVERY_TOOL)}"
    raise ValueError(f"{str(given)[:60]!r} is not a tool: {hint}")


def _in_one_order(tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
    """So that reordering the list makes no new version of the policy."""
    return tuple(tool for tool in EVERY_TOOL if tool in tools)


Tools = Annotated[tuple[Annotated[Tool, BeforeValidator(_named)], ...], AfterValidator(_in_one_order)]
