"""What a run puts before readers, beyond its sentences."""

import json
from dataclasses import replace

from store.delivery import outbox
from tests.workflows.newsroom import on_sqlite


@on_sqlite
async def test_a_headline_that_its_publisher_has_corrected_is_not_cited_as_it_was(room, policy, outlets):
    policy.set(topics=5)
    draft, url = await room.draft(), f"{outlets[0].url}/battery-blackout"

    def headlines(run):
        return {each.url: each.title for topic in run.topics for each in topic.sources}

    page, old, new = outlets[0].routes["/battery-blackout"], headlines(draft)[url], "Battery kept the lights on"
    outlets[0].routes["/battery-blackout"] = replace(page, body=page.body.replace(old.encode(), new.encode()))

    assert headlines(await room.revise(reread=list(headlines(draft)))) == headlines(draft) | {url: new}


async def test_a_new_domain_publishes_under_an_id_of_its_own(room):
    await room.approve(await room.draft())

    record = json.loads((room.workspace.home / f"site/coast/{room.today}.json").read_text())
    assert record["site_id"] == await room.database.write(outbox.site_id, "coast") is not None
    assert record["site_id"] != await room.database.write(outbox.site_id, "inland")
