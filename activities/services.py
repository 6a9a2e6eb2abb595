"""What a worker lends to its activities."""

from dataclasses import dataclass

from temporalio.client import Client

from activities.web.client import Web
from activities.web.pool import Pool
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
