"""Registers the search attributes that make runs findable in the Temporal UI."""

import logging
from contextlib import suppress

from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest
from temporalio.client import Client
from temporalio.service import RPCError

from briefing.messages import DATE_ATTRIBUTE, DOMAIN_ATTRIBUTE, STATUS_ATTRIBUTE

_ATTRIBUTES = (DOMAIN_ATTRIBUTE, DATE_ATTRIBUTE, STATUS_ATTRIBUTE)

log = logging.getLogger(__name__)


async def register_search_attributes(client: Client) -> bool:
    """Whether they can be used. Where we may not register them, an administrator may have."""
    for name in _ATTRIBUTES:
        if await _is_known(client, name):
            continue
        keyword = {name: IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD}
        request = AddSearchAttributesRequest(namespace=client.namespace, search_attributes=keyword)
        with suppress(RPCError):
            await client.operator_service.add_search_attributes(request)
            continue
        if not await _is_known(client, name):
            log.warning("runs will not be searchable: the namespace needs the Keyword attributes %s", _ATTRIBUTES)
            return False
    return True


async def _is_known(client: Client, name: str) -> bool:
    """Asks with a query, since hosted namespaces refuse the call that lists them."""
    try:
        await client.count_workflows(f"{name} = ''")
    except RPCError:
        return False
    return True
