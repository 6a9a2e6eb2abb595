"""What a run does when a source's attempts are spent."""

from briefing.run.status import RunStatus
from tests.support.server import Reply
from tests.workflows.newsroom import kinds, on_sqlite


@on_sqlite
async def test_fallbacks_are_read_in_turn_once_the_policys_attempts_are_spent(room, policy, outlets):
    first, second, third = outlets
    first.routes["/feed"], second.routes["/feed"] = Reply(status=503), Reply(status=404)
    unneeded = f"{third.url}/mirror"
    fallback = {"url": second.feed, "fallback": {"url": third.feed, "fallback": unneeded}}
    retry = {"max_attempts": 5, "initial_interval_sec": 0.1, "backoff_factor": 1}
    policy.set(sources=[{"url": first.feed, "fallback": fallback}], retry=retry, topics=1)
    run = await room.approve(await room.draft())

    assert ([outlet.hits["/feed"] for outlet in outlets], third.hits["/mirror"]) == ([5, 1, 1], 0)
    assert [(each.url, each.health) for each in run.sources] == [
        (first.feed, "error"),
        (second.feed, "error"),
        (third.feed, "ok"),
    ]
    assert (run.status, kinds(run)) == (RunStatus.COMPLETED_PARTIAL, ["source_failed"] * 2)
    assert f"Its fallback {third.feed} was read" in run.gaps[1].detail
    assert run.topics[0].urls[0].startswith(third.url)
