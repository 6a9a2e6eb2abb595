import signal

import httpx
import pytest

from tests.workflows.newsroom import on_sqlite


def test_users_and_tokens(embedded):
    added = embedded.json("users", "add", "Editor", "--role", "reviewer", "--domain", "coast")
    assert added["link"].startswith("http://127.0.0.1:8230/sign-in/link?key=")
    assert "already a user" in embedded("users", "add", "editor", "--role", "admin", status=2).stderr
    assert (
        "no such domain" in embedded("users", "grant", "editor", "--role", "admin", "--domain", "cost", status=2).stderr
    )
    embedded("users", "grant", "editor", "--role", "viewer")
    assert embedded("users", "list").stdout == "editor: reviewer in coast, viewer in every domain\n"

    token = embedded.json("tokens", "create", "editor", "--label", "the wire")
    assert token["secret"] not in embedded("tokens", "list", "--json").stdout
    embedded("tokens", "revoke", token["id"])
    assert [each["kind"] for each in embedded.json("tokens", "list", "editor")] == ["link"]
    embedded("users", "remove", "editor")
    assert (embedded.json("users", "list"), embedded.json("tokens", "list")) == ([], [])


@on_sqlite
@pytest.mark.thorough
def test_the_console_runs_alone_on_loopback_and_stops_cleanly(embedded):
    console = embedded.spawn("starter.py", "console", "--port", 0)
    link, url = embedded.said(r"first time: (\S+)\n"), embedded.said(r"Console: (http://127\.0\.0\.1:\d+)\n")
    assert "Sign in as admin" in httpx.get(link, trust_env=False).text
    bearer = {"Authorization": f"Bearer {embedded('tokens', 'create', 'admin').stdout.strip()}"}
    assert httpx.get(f"{url}/api/v1/me", headers=bearer, trust_env=False).json()["roles"] == {"*": "admin"}
    assert "cannot listen" in embedded("console", "--port", url.rpartition(":")[2], status=2).stderr

    console.send_signal(signal.SIGTERM)
    assert console.wait() == 0


def test_a_public_address_with_no_scheme_is_refused_by_name(shell, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_CONSOLE_URL", "desk.example.org")
    assert "NIGHTDESK_CONSOLE_URL: 'desk.example.org' is not a web address" in shell("console", status=2).stderr
