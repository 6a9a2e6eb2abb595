import pytest
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter

from tests.support.models import LanguageModel
from tests.workflows.newsroom import Newsroom


@pytest.fixture
def model(policy):
    with LanguageModel() as model:
        policy.set(model=model.settings())
        yield model


@pytest.fixture
async def client(temporal, namespace):
    return await Client.connect(
        temporal.address, namespace=namespace, data_converter=pydantic_data_converter, identity="tests"
    )


@pytest.fixture
async def room(client, workspace, database, policy, today, request, warm_pool):
    room = Newsroom(client, workspace, database, today, recording=request.config.getoption("--record-histories"))
    await room.start_worker()
    yield room
    await room.stop_worker()
    await room.replay_what_ran()
