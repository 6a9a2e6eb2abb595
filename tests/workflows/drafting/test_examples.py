"""A policy's examples reach the gate, and a page among them is read once."""

from datetime import timedelta

import pytest

from activities.edition.nodes import subject
from briefing.news import Example
from briefing.run.status import RunStatus
from tests.support.server import Reply
from tests.workflows.drafting.test_lessons import ENERGY
from tests.workflows.newsroom import kinds, on_sqlite


@pytest.fixture
def given(monkeypatch):
    """The examples of each call of the gate."""
    calls, gate = [], subject.gate

    def watched(*arguments, **keys):
        calls.append(list(keys["examples"]))
        return gate(*arguments, **keys)

    monkeypatch.setattr(subject, "gate", watched)
    return calls


@pytest.fixture
def page(policy, outlets, today):
    """The path of an article about the tidal array, at an outlet that is not among the sources."""
    policy.set(sources=[outlets[1].feed])
    return next(path for path in outlets[0].routes if "tidal-array" in path)


async def test_an_address_is_read_once_outlasts_its_page_and_is_no_candidate(room, policy, outlets, today, page, given):
    policy.set(examples=[outlets[0].url + page, "Roofs get solar panels\nA council pays for them."])
    first = await room.draft()
    read, typed = given[0]
    story = outlets[0].stories[0]
    assert (read.title, story.paragraphs[0] in read.text) == (story.title, True)
    assert typed == Example(title="Roofs get solar panels", text="A council pays for them.")
    assert outlets[0].url not in first.model_dump_json()

    del outlets[0].routes[page]
    given.clear()
    other = await room.draft(today - timedelta(1))
    assert (given[0], "example_failed" in kinds(other)) == ([read, typed], False)
    assert [request.path for request in outlets[0].requests].count(page) == 1


@on_sqlite
async def test_an_example_that_cannot_be_read_is_a_gap_and_is_tried_again(room, policy, outlets, page, given):
    empty = Reply(b"<html><body><p>Nothing yet.</p></body></html>", headers={"Content-Type": "text/html"})
    outlets[0].routes["/empty"] = empty
    outlets[0].fail(page, Reply(status=404))
    policy.set(examples=[outlets[0].url + page, f"{outlets[0].url}/empty"])
    draft = await room.draft()
    gone, thin = [gap.detail for gap in draft.gaps if gap.kind == "example_failed"]
    assert (draft.status, given[0]) == (RunStatus.WAITING_FOR_HUMAN, [])
    assert (gone.startswith(f"the example {outlets[0].url}{page} could not be read: "), "404" in gone) == (True, True)
    assert thin.endswith("/empty could not be read: the page has too little text")

    await room.answer(draft, "more-evidence")
    assert (kinds(await room.rested()).count("example_failed"), len(given[-1])) == (1, 1)


@pytest.mark.thorough
@on_sqlite
@pytest.mark.parametrize("about", [None, "Not rowing", ENERGY])
async def test_an_approved_topic_joins_the_examples_only_where_there_is_a_subject(
    room, policy, outlets, today, given, about
):
    yesterday = today - timedelta(1)
    outlets[0].publish(yesterday, outlets[0].stories[:2])
    policy.set(sources=[outlets[0].feed], about=about)
    draft = await room.draft(yesterday)
    kept, dropped = draft.topics
    await room.answer(draft, "edit", edit={"topic": dropped.id, "drop": True})
    await room.approve(await room.rested(draft.run_id))

    policy.set(sources=[outlets[1].feed])
    await room.draft()
    assert [each.title for each in given[-1]] == ([kept.sources[0].title] if about == ENERGY else [])


@on_sqlite
async def test_an_example_that_cannot_be_read_needs_a_review_unless_the_gap_is_allowed(room, policy, outlets, hook):
    policy.set(about="Tidal turbines", topics=1, examples=[f"{outlets[0].url}/gone"], review={"mode": "optional"})
    assert ((await room.draft()).review.reasons, hook.received) == (("a gap: example_failed",), [])

    await room.cancel()
    policy.set(review={"mode": "optional", "low_risk": {"allowed_gaps": ["example_failed"]}})
    run = await room.draft()
    assert (kinds(run), [each.outcome for each in run.reviews], len(hook.received)) == (
        ["example_failed"],
        ["waived"],
        1,
    )
