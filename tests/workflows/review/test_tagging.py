"""Tags are judged among the day's events, and are the editor's to change."""

import pytest

from tests.support.world import BATTERY, SOLAR, TIDAL
from tests.workflows.newsroom import on_sqlite, told
from tests.workflows.test_recomputing import replay  # noqa: F401 - a fixture


@pytest.fixture(autouse=True)
def with_tags(policy):
    policy.set(tags=["Tidal power", {"Storage": "Batteries"}, {"name": "News", "id": "pick"}])


def tags(run):
    return {event: [tag.id for tag in told(run, event)[0].tags] for event in (TIDAL, BATTERY, SOLAR)}


JUDGED = {TIDAL: ["tidal-power"], BATTERY: ["storage"], SOLAR: []}


@pytest.mark.thorough
async def test_tags_are_judged_changed_approved_and_corrected(room, hook, replay):  # noqa: F811
    draft = await room.draft()
    assert tags(draft) == JUDGED

    edited = await room.edit(draft, told(draft, TIDAL)[0], tag=["NEWS", "storage"], untag="Tidal power")
    wanted = JUDGED | {TIDAL: ["storage", "pick"]}
    assert (tags(edited), edited.review.digest != draft.review.digest) == (wanted, True)
    assert "took the tag “Tidal power” off" in edited.revisions[-1].change
    revised = await room.revise(drop=[told(draft, TIDAL)[0].urls[0]])
    assert tags(await room.approve(revised)) == wanted
    assert {"id": "pick", "name": "News", "translations": {}} in [
        tag for topic in hook.received[0]["topics"] for tag in topic.get("tags", ())
    ]

    assert len((await room.approve(await room.revise(reopen=True))).versions) == 1
    corrected = await room.approve(await room.edit_unreviewed(undo=edited.revision))
    assert (tags(corrected), len(corrected.versions)) == (JUDGED, 2)
    assert (await replay(revised)).same


@on_sqlite
async def test_the_editors_own_topic_and_a_promoted_one_have_tags(room, policy):
    policy.set(topics=1, exclude=[BATTERY])
    draft = await room.edit(await room.draft(), add_topic="A word from us", text="We are closed on Monday.")
    draft = await room.edit(draft, draft.topics[1], tag="pick")
    draft = await room.edit(draft, promote=next(each.id for each in draft.left_out if "Excluded" in each.reason))

    assert [[tag.id for tag in topic.tags] for topic in draft.topics[1:]] == [["pick"], ["storage"]]


@on_sqlite
async def test_a_shown_topic_is_judged_again_only_under_a_reloaded_policy(room, policy, monkeypatch):
    draft = await room.draft()
    draft = await room.edit(draft, told(draft, SOLAR)[0], tag=["pick", "storage"])
    with monkeypatch.context() as patch:
        patch.setattr("activities.edition.nodes.subject.tagged", lambda *_: {})
        moved = await room.revise(drop=[told(draft, TIDAL)[0].urls[0]])
    assert tags(moved) == JUDGED | {SOLAR: ["storage", "pick"]}

    policy.set(tags=["Solar", {"name": "Our pick", "id": "pick", "include": "nowhere.example"}])
    assert tags(await room.revise(reload=True)) == {TIDAL: [], BATTERY: [], SOLAR: ["solar", "pick"]}


@on_sqlite
async def test_an_edit_that_cannot_be_made_says_why(room):
    draft = await room.draft()
    for edit, why in [
        ({"tag": "Sport"}, "no tag 'Sport'. It has: Tidal power, Storage, News"),
        ({"tag": "pick", "untag": "news"}, "“News” is both given and taken away"),
        ({"link": False}, "links to no earlier topic"),
        ({"link": True}, "no link has been taken away"),
    ]:
        assert why in (await room.answer(draft, "edit", edit={"topic": "1"} | edit)).detail
