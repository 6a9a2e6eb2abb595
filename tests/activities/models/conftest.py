from datetime import UTC, date
from functools import partial

import pytest

from activities.edition.node import Produced
from activities.models.caller import Caller
from briefing.editorial.topics import translations
from briefing.policy.models import Writer
from nightdesk.acts import editions
from store.runs import model_calls
from tests.support.models import LanguageModel


@pytest.fixture
def model():
    with LanguageModel() as model:
        yield model


class Client:
    """Asks for translations as a node would, on behalf of one run."""

    def __init__(self, database, run_id, settings, occasion):
        self.database, self.run_id, writer = database, run_id, Writer.model_validate(settings)
        account = model_calls.Account("coast", run_id, "a_node", UTC, writer.per_run, writer.per_day, occasion)
        self.caller = Caller(database, account, writer, Produced())

    async def ask(self, line="The harbour has reopened."):
        return await self.caller.ask(translations.prompt([line], "zh-TW"), partial(translations.read, [line], "zh-TW"))

    async def calls(self):
        return await self.database.read(model_calls.calls_of, self.run_id)


@pytest.fixture
def client_of(database):
    async def client_of(settings, day=1, occasion="first", through=database):
        run = await through.write(editions.start, "coast", date(2026, 3, day))
        return Client(through, run.id, settings, occasion)

    return client_of
