from datetime import timedelta

import pytest

from activities.sources.listings import getter
from activities.sources.reader import SourceReader
from activities.web.client import Web
from briefing.failure import StepError
from briefing.policy.sources import Source
from store.memory import sources as memory


class InThisProcess:
    async def run(self, function, *args):
        return function(*args)


@pytest.fixture
def pauses():
    """Those that the client has made. Only they move its clock."""
    return []


@pytest.fixture
async def read(database, clock, pauses):
    """Reads a source as an edition that reaches back `days` does, and remembers what it found."""

    async def sleep(seconds):
        pauses.append(seconds)

    async with Web(clock=lambda: sum(pauses), sleep=sleep) as web:

        async def read(url, *, days=2, private=True, written=None, retries=False, **keys):
            reader = await database.read(SourceReader.recalled, "coast", Source(url=url, **keys))
            get = getter(web.get, allow_private=private, written=written)
            since = clock() - timedelta(days)
            try:
                made = await reader.read(get, InThisProcess(), since, lambda error: retries and error.failure.may_pass)
            except StepError as error:
                made = reader.given_up(error.failure, error.retry_after)
            await database.write(memory.note_visits, [memory.prepare(made)])
            return made

        yield read
