import os

from activities.schedules.policies import Policies
from briefing.failure import BadInput
from store.workspace import Workspace


def test_a_policy_is_parsed_once_and_again_after_any_edit(tmp_path):
    workspace = Workspace(home=tmp_path)
    file, policies = workspace.policy_file("coast"), Policies(workspace)
    file.parent.mkdir(parents=True)

    def written(topics):
        """Each time with the same size and the same time."""
        file.write_text(f"{{sources: [{{url: 'https://news.example/feed'}}], topics: {topics}}}")
        os.utime(file, ns=(0, 0))
        return policies.read()["coast"]

    first = written(3)
    assert (first.topics, policies.read()["coast"] is first) == (3, True)
    assert written(4).topics == 4
    assert isinstance(written("x"), BadInput)
    assert written(5).topics == 5
    file.unlink()
    assert policies.read() == {}
