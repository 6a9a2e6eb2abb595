"""Finds the `temporal` program, or fetches it."""

import shutil
from collections.abc import Callable

from briefing.failure import BadInput
from nightdesk.errors import Unreachable
from nightdesk.temporal.embedded import conda

# Pinned, because a server with other tables has to start its database afresh.
_VERSION = "1.7.0"


def temporal_program(chosen: str | None, say: Callable[[str], None]) -> str:
    if chosen:
        if found := shutil.which(chosen):
            return found
        raise BadInput(f"NIGHTDESK_TEMPORAL_CLI is {chosen!r}, which is not a program that can be run")
    if found := shutil.which("temporal"):
        return found
    prefix = conda.cache_folder() / f"temporal-{_VERSION}"
    if not conda.fetched(prefix):
        say(f"Fetching the Temporal server from conda-forge, this once (about 50 MB, into {prefix})")
    try:
        conda.fetch(f"temporalio-cli=={_VERSION}", prefix)
    except conda.NotFetched as error:
        raise Unreachable(
            f"the `temporal` program could not be fetched: {error}\n"
            "Install it yourself (`brew install temporal`, or see https://docs.temporal.io/cli) and put it on PATH "
            "or in NIGHTDESK_TEMPORAL_CLI. Or set TEMPORAL_ADDRESS to a server that is already running."
        ) from None
    return str(prefix / "bin" / "temporal")
