"""Searches in `sources check` and `sources list`."""

import json

from tests.support.models import SearchEngine


def test_a_search_is_tried_as_typed_or_by_the_name_that_the_list_gives_it(shell):
    with SearchEngine({1: [{"url": "https://news.example/a", "title": "Tides"}]}) as engine:
        engine.engines_down = [["qwant news", "timeout"]]
        (typed,) = shell.json("sources", "check", engine.url, "--search", "潮汐 power")
        assert (typed["kind"], [item["title"] for item in typed["items"]]) == ("searxng", ["Tides"])
        assert typed["warnings"] == ["these engines did not answer: qwant news: timeout"]

        (path := shell.home / "domains/coast/policy.yaml").parent.mkdir(parents=True)
        source = {"url": engine.url, "search": "潮汐 power", "fallback": {"url": engine.url, "search": "waves"}}
        path.write_text(json.dumps({"sources": [source]}))
        names = [each["url"] for each in shell.json("sources", "list")]
        assert names == [f"{engine.url}?q=潮汐+power", f"{engine.url}?q=waves"]
        assert f"the fallback of {names[0]}" in shell("sources", "list").stdout
        shell("sources", "check", names[1])
        assert engine.queries[-1]["q"] == "waves"


def test_a_blank_query_is_bad_usage(shell):
    assert "--search" in shell("sources", "check", "http://127.0.0.1/search", "--search", " ", status=2).stderr
