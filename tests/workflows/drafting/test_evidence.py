"""What a run does with a page that may not be the article."""

from briefing.run.state import UNREAD
from store import values
from store.runs import checkpoints
from tests.support.markup import FERRY, ORCHARD, ORCHARD_TEXT, story
from tests.workflows.drafting.test_links import feed, page
from tests.workflows.newsroom import on_sqlite


@on_sqlite
async def test_a_doubtful_page_waits_for_an_editor_and_a_retracted_one_is_left_unread(room, policy, outlets, hook):
    site, translated = outlets[0], "港務局恢復夜間渡輪航班"
    site.routes = {
        "/feed": feed((translated, "/ferry"), (f"Retracted: {ORCHARD}", "/orchard")),
        "/ferry": page(story(FERRY)),
        "/orchard": page(story(ORCHARD, ORCHARD_TEXT)),
    }
    policy.set(sources=[site.feed], topics=1, review={"mode": "optional"})
    draft = await room.draft()

    (reason,) = draft.review.reasons
    assert (f"cites {site.url}/ferry, which bears out little of its headline" in reason, hook.received) == (True, [])
    unread = await room.database.read(
        lambda tx: values.load_slot(tx, checkpoints.newest(tx, draft.run_id).state, UNREAD)
    )
    assert unread == {f"{site.url}/orchard": "its publisher has retracted it"}
