"""The commands that show how sources are read and articles chosen."""

import pytest

from tests.support.server import Reply


def test_checking_feeds_follows_no_link_stores_nothing_and_goes_past_a_bad_one(shell, outlets, today):
    saved = shell.home / "saved.xml"
    saved.write_bytes(outlets[1].routes["/feed"].body)
    page, missing = f"{outlets[0].url}/regatta", shell.home / "missing.xml"
    live, file, html, absent = shell.json("sources", "check", outlets[0].feed, saved, page, missing, status=1)
    assert [item["title"] for item in live["items"]] == [story.title for story in outlets[0].stories]
    assert (live["items"][0]["published"], len(file["items"])) == (f"{today}T00:00:00Z", len(outlets[1].stories))
    assert (html["items"], "HTML" in html["error"], absent["error"]) == ([], True, "No such file or directory")
    assert (set(outlets[0].hits), list(shell.home.iterdir())) == ({"/feed", "/regatta"}, [saved])
    assert outlets[0].stories[0].title in shell("sources", "check", outlets[0].feed).stdout


@pytest.mark.thorough
def test_each_articles_fate_and_each_sources_health_can_be_asked_for(embedded, policy, outlets, edition, today):
    policy.set(about="Tidal, wind and solar power, batteries and the electricity grid", topics=1)
    outlets[2].routes["/feed"] = Reply(status=410)
    del outlets[1].routes["/school-solar"]
    assert [each["health"] for each in embedded.json("sources", "list")] == ["unread"] * 3
    embedded("run", "coast")

    fine, _, broken = embedded.json("sources", "list", "coast")
    assert (fine["health"], fine["newest_item"], broken["health"]) == ("ok", f"{today}T00:00:00Z", "error")
    assert "(1 failure in a row)" in embedded("sources", "list").stdout

    def stage(outlet, path):
        return embedded.json("explain", edition, f"{outlets[outlet].url}/{path}?utm_source=mail")["stage"]

    assert {stage(0, "tidal-array"), stage(0, "battery-blackout")} == {"topic", "rank"}
    assert [stage(0, "regatta"), stage(1, "school-solar"), stage(0, "unheard-of")] == ["subject", "fetch", "unseen"]
    assert "404" in embedded("explain", edition, f"{outlets[1].url}/school-solar").stdout
    embedded("revise", edition, "--drop-url", f"{outlets[0].url}/regatta", "--no-wait")
    assert stage(0, "regatta") == "dropped"
    assert "not a web address" in embedded("explain", edition, "regatta", status=2).stderr
