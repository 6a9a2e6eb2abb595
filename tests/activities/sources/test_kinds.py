"""The manual's kind of source, installed as an extension would be."""

import json
import re
import sys
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from briefing.policy import Policy
from nightdesk.cli import app
from store.workspace import Workspace
from tests.support.server import Reply

MANUAL = Path(__file__).parents[3] / "docs/sources.md"


@pytest.fixture
def extension(install, tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_HOME", str(tmp_path))
    files = dict(re.findall(r"```(?:python|toml)\n# (\S+)\n(.*?)```", MANUAL.read_text(), re.DOTALL))
    project = tomllib.loads(files["pyproject.toml"])["project"]
    folder = install(project["name"], "nightdesk.sources", **project["entry-points"]["nightdesk.sources"])
    (folder / "hacker_news.py").write_text(files["hacker_news.py"])
    yield folder
    sys.modules.pop("hacker_news", None)


def check(url, *options):
    result = CliRunner().invoke(app, ["sources", "check", url, "--kind=hacker-news", *options, "--json"])
    (checked,) = json.loads(result.stdout)
    return checked


def test_the_manuals_kind_is_read_page_by_page(extension, site, clock):
    for page, urls in enumerate([["https://news.example/a", None], ["https://news.example/b"]]):
        hits = [{"url": url, "title": "Tides", "created_at": clock().isoformat()} for url in urls]
        answer = {"hits": hits, "page": page, "nbPages": 2}
        site.routes[f"/?query=tidal+power&tags=story&page={page}"] = Reply(json.dumps(answer).encode())
    checked = check(f"{site.url}/", "--search=tidal power")
    assert [item["url"] for item in checked["items"]] == ["https://news.example/a", "https://news.example/b"]
    assert (checked["kind"], len(site.requests)) == ("hacker-news", 2)


def test_what_a_kind_cannot_use_is_explained(extension, site):
    assert check(site.url)["error"] == "Hacker News needs `search`"
    site.answer = lambda _: Reply(b"{}")
    assert "not what the kind 'hacker-news' expects: KeyError('hits')" in check(site.url, "--search=tides")["error"]


async def test_a_stored_policy_outlives_the_extension(extension, read, site, tmp_path):
    workspace = Workspace(home=tmp_path)
    workspace.policy_file("coast").parent.mkdir(parents=True)
    workspace.policy_file("coast").write_text(f"sources: [{{kind: hacker-news, url: '{site.url}', search: tides}}]")
    stored = workspace.read_policy("coast").model_dump_json()

    sys.path.remove(str(extension))

    (source,) = Policy.model_validate_json(stored).sources
    assert "the kind 'hacker-news' is not installed" in (await read(**source.model_dump())).failure.detail
