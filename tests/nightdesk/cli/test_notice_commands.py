from tests.support.phones import SECRET, Phones
from tests.workflows.newsroom import on_sqlite


@on_sqlite
def test_addresses_can_be_tried_and_a_passing_worker_tells_before_it_goes(embedded, policy, monkeypatch, edition):
    assert "names nobody to tell" in embedded("notices", "test", "coast", status=2).output
    assert embedded.json("notices", "list") == []
    assert "no such domain" in embedded("notices", "list", "caost", status=2).output
    policy.set(notify={"to": ["EDITOR", "ABSENT"]})
    monkeypatch.setenv("NIGHTDESK_CONSOLE_URL", "https://desk.example/")
    with Phones(monkeypatch) as phones:
        assert embedded.json("notices", "test", "coast", status=1) == [
            {"recipient": "EDITOR", "sent": True, "error": None},
            {"recipient": "ABSENT", "sent": False, "error": "ABSENT is not set in the worker's environment"},
        ]
        embedded("run", "coast")
    assert phones.titles() == ["A test notice", "A review is waiting"]
    assert phones.last().endswith(f" https://desk.example/runs/{edition}.1/review")
    assert [each["recipient"] for each in embedded.json("notices", "list", "--unsent")] == ["ABSENT"]
    listed = embedded("notices", "list", "coast").output
    assert f"sent     review_waiting  {edition}  to EDITOR" in listed
    assert "ABSENT is not set" in listed
    assert SECRET not in listed
