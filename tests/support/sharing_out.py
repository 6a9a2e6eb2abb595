"""Which database a test that runs whole workflows gets, when it is not to run on both."""

import zlib
from collections import defaultdict


def second_databases(items):
    """The items to leave out. A test's name picks its database, so about half run on each, and always the same half."""
    twins = defaultdict(dict)
    for item in items:
        if "temporal_cli" in item.fixturenames and "database_url" in item.fixturenames:
            database = item.callspec.params["database_url"]
            twins[item.nodeid.replace(database, "")][database] = item
    return [both[sorted(both)[zlib.crc32(name.encode()) % 2]] for name, both in twins.items() if len(both) == 2]
