"""The quick start, line by line, with an outlet on loopback for the reader's feed."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[4]
PAGE = (ROOT / "docs/quickstart.md").read_text()


def commands_in(text):
    blocks = "".join(re.findall(r"(?s)```sh\n(.*?)```", text))
    return [shlex.split(line, comments=True)[1:] for line in blocks.splitlines() if line.startswith("nightdesk ")]


def test_the_readmes_commands_are_among_those_of_the_quick_start():
    assert [words for words in commands_in((ROOT / "README.md").read_text()) if words in commands_in(PAGE)] == [
        ["init", "harbour", "--source", "https://example.org/feed.xml"],
        ["run", "harbour"],
        ["review", "harbour"],
    ]


@pytest.mark.parametrize("by", ["words", pytest.param("meaning", marks=pytest.mark.thorough)])
@pytest.mark.thorough
def test_it_leads_to_a_published_site_and_a_schedule(shell, outlets, temporal, namespace, monkeypatch, by):
    monkeypatch.setenv("TEMPORAL_ADDRESS", temporal.address)
    monkeypatch.setenv("TEMPORAL_NAMESPACE", namespace)
    up, check, init, run, review, sync, doctor = commands_in(
        PAGE.replace("https://example.org/feed.xml", outlets[0].feed)
    )

    assert "Skerry Sound" in shell(*check).stdout
    shell(*init)
    policy = shell.home / "domains/harbour/policy.yaml"
    written = policy.read_text().replace("timezone: UTC\n", "").replace("private_hosts: false", "private_hosts: true")
    if by == "words":  # As the policy's comment says, for whoever wants no download.
        written = re.sub(r"local_models:\n.*\n", "", written)
    policy.write_text(written + re.search(r"(?s)```yaml\n(.*?)```", PAGE)[1])
    # Early, so that one worker serves every command. On the page, those before it bring their own.
    shell.spawn("starter.py", *up, "--console-port", 0)
    shell.said(r"(Sign in for the first time)")

    drafted = shell(*run).stdout
    assert "local_model" not in drafted
    token = re.search(r"--token (\w+)", drafted)[1]
    assert not (shell.home / "site/harbour/index.html").exists()
    shell(*review, "approve", "--token", token)

    site = (shell.home / "site/harbour/index.html").read_text()
    assert ("Skerry Sound" in site, "Cinder Quay" in site, "regatta" in site) == (True, True, False)
    assert "17 9 * * * in Asia/Taipei; next at" in shell(*sync).stdout
    assert {finding["state"] for finding in shell.json(*doctor)} == {"ok"}
