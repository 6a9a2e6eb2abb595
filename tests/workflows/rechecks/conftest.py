import pytest

from tests.support.gazette import Gazette


@pytest.fixture
def gazette(policy, today):
    with Gazette(today) as gazette:
        policy.set(sources=[gazette.feed], topics=2)
        yield gazette
