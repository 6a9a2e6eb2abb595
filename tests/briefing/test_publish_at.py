from datetime import time

import pytest

from briefing.failure import BadInput
from briefing.policy import Policy
from briefing.policy.file import parse_policy
from store.target_kinds import installed_kinds


def read(lines: str) -> Policy:
    return parse_policy(f"{lines}\nsources: [https://example.org/feed]".encode(), "policy.yaml", installed_kinds())


@pytest.mark.parametrize("written", ["7:30", "07:30", '"07:30"'])
def test_a_time_is_read_and_survives_being_stored(written):
    policy = read(f"publish_at: {written}")
    assert policy.publish_at == Policy.model_validate_json(policy.model_dump_json()).publish_at == time(7, 30)


@pytest.mark.parametrize("written", ["450", "7.30", "24:00", "07:30Z", "07:30:15", "true", "noon"])
def test_what_is_no_time_of_day_is_refused(written):
    with pytest.raises(BadInput, match="publish_at: should be a time of day in quotes"):
        read(f"publish_at: {written}")


def test_the_number_that_yaml_1_1_makes_of_a_time_is_refused():
    with pytest.raises(BadInput, match="in quotes"):
        read("%YAML 1.1\n---\npublish_at: 7:30")


def test_a_policy_without_it_is_stored_as_before():
    assert "publish_at" not in read("").model_dump(mode="json")
