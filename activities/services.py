"""What a worker lends to its activities, and how they are declared."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from temporalio import activity
from temporalio.client import Client

from activities.web.client import Web
from activities.web.pool import Pool
from briefing.messages import Activity, Request, Result
from store.database import Database
from store.workspace import Workspace


@dataclass(frozen=True)
class Services:
    workspace: Workspace
    database: Database
    client: Client
    web: Web
    pool: Pool
    searchable: bool


_Method = Callable[[Any, Request], Awaitable[Result]]


def implements(declared: Activity[Request, Result]) -> Callable[[_Method[Request, Result]], _Method[Request, Result]]:
    """`@activity.defn` under the declared name, for a method that mypy holds to the declared types."""
    return activity.defn(name=declared.name)
