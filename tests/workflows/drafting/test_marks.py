"""Skips and dates, from the draft to what is published."""

from datetime import timedelta

from nightdesk.demo.outlets import Story

STORY = Story(
    "ferry",
    "Harbour board orders two electric ferries",
    [
        "The harbour board today ordered two electric ferries from a local shipyard.",
        "Each boat will carry 300 passengers across the sound on a single charge.",
        "Diesel fumes have troubled people who live along the quay for many years.",
        "Charging towers will stand at both terminals by the end of next spring.",
        "Fares are to stay as they are until the boats have run for a full year.",
    ],
)


async def test_a_stale_day_is_flagged_and_a_dropped_sentence_is_published_as_a_skip(room, outlets, hook):
    yesterday = room.today - timedelta(1)
    for outlet in outlets:
        outlet.publish(yesterday, [STORY])
    draft = await room.draft()
    (topic,) = draft.topics
    assert f"“{STORY.title}” says “today”, which was written on {yesterday}" in draft.flags

    await room.approve(await room.edit(draft, topic, sentence=2, drop=True))
    (sent,) = hook.received[0]["topics"]
    assert [each.get("after_skip") for each in sent["sentences"]] == [None, True, None]
    assert {source["date"] for source in sent["sources"]} == {yesterday.isoformat()}
    assert "[…]" in (room.workspace.home / "site/coast/index.html").read_text()
