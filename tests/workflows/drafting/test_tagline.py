"""Readers see the `tagline`, so that the subject can be tuned without a change to the masthead."""

from tests.workflows.newsroom import on_sqlite

pytestmark = on_sqlite

ABOUT, TUNED, TAGLINE = "Tidal turbines", "Tidal turbines, but not share prices", "Power from the sea"


async def test_readers_see_the_tagline_and_tuning_the_subject_leaves_the_digest_alone(room, policy, hook):
    policy.set(about=ABOUT, tagline=TAGLINE, topics=1)
    draft = await room.draft()
    policy.set(about=TUNED)
    tuned = await room.revise(reload=True)
    assert tuned.manifest.domain_policy_version != draft.manifest.domain_policy_version
    assert (tuned.masthead.about, tuned.review.digest) == (TAGLINE, draft.review.digest)

    await room.approve(tuned)
    assert TAGLINE in (room.workspace.home / "site/coast/index.html").read_text()
    assert "share prices" not in room.site_text() + str(hook.received)


async def test_without_a_tagline_readers_see_the_subject(room, policy):
    policy.set(about=ABOUT, topics=1)
    draft = await room.draft()
    policy.set(about=TUNED)
    tuned = await room.revise(reload=True)
    assert (draft.masthead.about, tuned.masthead.about, tuned.topics) == (ABOUT, TUNED, draft.topics)
    assert tuned.review.digest != draft.review.digest

    await room.approve(tuned)
    assert TUNED in (room.workspace.home / "site/coast/index.html").read_text()
