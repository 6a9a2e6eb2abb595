"""Finding kinds, storing their settings, and keeping addresses out of what is stored."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from activities.targets import open_target
from briefing.failure import BadInput
from briefing.policy import Policy
from store.delivery.outbox import destination
from store.workspace import Workspace

MANUAL = Path(__file__).parents[3] / "docs/targets.md"


@pytest.fixture
def read(tmp_path):
    def read(target):
        workspace = Workspace(home=tmp_path)
        (path := workspace.policy_file("harbour")).parent.mkdir(parents=True, exist_ok=True)
        target = target if isinstance(target, str) else json.dumps({"id": "a", **target})
        path.write_text(f"sources: [https://example.org/feed]\ntargets: [{target}]")
        return workspace.read_policy("harbour")

    return read


@pytest.fixture
def shelf(install):
    """The manual's example, installed."""
    files = dict(re.findall(r"```(?:python|toml)\n# (\S+)\n(.*?)```", MANUAL.read_text(), re.DOTALL))
    project = tomllib.loads(files.pop("pyproject.toml"))["project"]
    folder = install(project["name"], **project["entry-points"]["nightdesk.targets"])
    for name, code in files.items():
        (folder / name).write_text(code)
    yield folder
    sys.modules.pop("shelf", None)


def test_the_manuals_target_passes_the_suite_under_bare_pytest(shelf, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    command = [sys.executable, "-m", "pytest", "-q", f"--basetemp={shelf / 'scratch'}"]

    output = subprocess.run(command, cwd=shelf, capture_output=True, text=True).stdout

    assert output.splitlines()[-1].startswith("15 passed, 2 skipped"), output


def test_a_stored_policy_outlives_the_plug_in_of_its_target(shelf, read, tmp_path):
    stored = read({"kind": "shelf"}).model_dump_json()
    with pytest.raises(BadInput, match=r"targets\[1\].fiel: unknown key \(did you mean file\?\)"):
        read({"kind": "shelf", "fiel": "a.db"})

    sys.path.remove(str(shelf))

    settings = Policy.model_validate_json(stored).targets[0].model_dump(mode="json")
    assert settings == {"id": "a", "kind": "shelf", "guarantee": "fenced", "timeout_seconds": 10, "file": "shelf.db"}
    with pytest.raises(BadInput, match="the kind 'shelf' is not installed"):
        open_target(settings, Workspace(home=tmp_path), "harbour")


def test_the_default_target_is_stored_as_if_it_were_written(read):
    written = read("{id: site, kind: folder}")
    assert Policy(sources=written.sources).model_dump_json() == written.model_dump_json()


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        ("odd", "no_such_module:Kind", "could not be loaded from no_such_module:Kind"),
        ("odd", "json:loads", "is not a nightdesk.targets.Settings class"),
        ("git", "other:Git", "installed more than once"),
    ],
)
def test_a_broken_plug_in_troubles_only_the_policies_that_use_it(install, read, kind, value, message):
    install("broken", **{kind: value})

    assert read({"kind": "folder"}).targets[0].guarantee == "fenced"
    with pytest.raises(BadInput, match=message):
        read({"kind": kind})


@pytest.mark.parametrize(
    "target",
    [
        {"kind": "webhook", "url": "https://desk:hush@example.org/"},
        {"kind": "webhook", "url": "https://example.org/hook?access_token=hush"},
        {"kind": "webhook", "url": "https://example.org/services/T01/B02/hush4aBcDeFgH1jKlMn0pQrS"},
        {"kind": "webhook", "url": "https://example.org/hush/123e4567-e89b-12d3-a456-426614174000"},
        {"kind": "webhook", "url_env": "A", "lookup_url": "https://example.org/{key}?api_key=hush"},
        {"kind": "git", "url": "https://hush@example.org/site.git"},
        {"kind": "mail", "url": "smtp://desk:hush@example.org", "sender": "a@example.org", "to": "b@example.org"},
        {"kind": "chat", "url": "discord://1/hush"},
        {"kind": "chat", "url": "ntfy://hush"},
        {"kind": "chat", "url": "json://example.org/?+Authorization=hush"},
    ],
    ids=lambda target: target.get("url", "look-up"),
)
def test_a_secret_in_the_policy_is_refused_and_not_repeated(read, target):
    with pytest.raises(BadInput, match=r"give the variable's name as (lookup_)?url_env") as refusal:
        read(target)
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    "target",
    [
        "{id: a, kind: webhook, url: 'htps://desk:hush@example.org'}",
        "{id: a, kind: webhook, url: 'https://desk:hush/@example.org'}",
        "{id: a, kind: webhook, url_env: 'https://example.org/hush'}",
        "{id: a, kind: git, url: 'desk:hush@example.org/site.git'}",
        "{id: a, kind: chat, url: 'a://hush', url: 'b://hush'}",
    ],
)
def test_a_mistyped_secret_is_refused_and_not_repeated(read, target):
    with pytest.raises(BadInput) as refusal:
        read(target)
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    "target",
    [
        {"kind": "webhook", "url": "https://example.org/v2/daily-briefings-2026?lang=en"},
        {"kind": "webhook", "url_env": "A", "lookup_url": "https://example.org/seen?key={key}"},
        {"kind": "git", "url": "ssh://git@example.org/desk/site.git"},
        {"kind": "git", "url": "git@example.org:desk/site.git"},
        {"kind": "chat", "url": "json://127.0.0.1:8000/briefings"},
    ],
    ids=lambda target: target.get("url", "look-up"),
)
def test_an_ordinary_address_may_be_written_down(read, target):
    assert target.items() <= read(target).targets[0].model_dump().items()


@pytest.mark.parametrize(
    ("kind", "address", "message"),
    [
        ("webhook", "", "ADDRESS is not set in the worker's environment"),
        ("webhook", "hush.example.org", "the address in ADDRESS must start with http://"),
        ("git", "--hush", "the address in ADDRESS starts with a hyphen"),
        ("git", "ssh://-hush/site.git", "the address in ADDRESS"),
        ("chat", "nosuchservice://hush", "Apprise cannot use the address"),
    ],
)
def test_an_unusable_variable_is_named_and_its_value_is_not(opened, monkeypatch, caplog, kind, address, message):
    monkeypatch.setenv("ADDRESS", address)
    with pytest.raises(BadInput, match=message) as refusal:
        opened(kind=kind, url_env="ADDRESS")
    assert "hush" not in str(refusal.value) + caplog.text


def test_a_keys_lifetime_is_five_minutes_unless_given_and_is_stored_only_if_given(read):
    hook = {"kind": "webhook", "url": "https://example.org/hook", "guarantee": "keyed"}
    usual, longer = (destination(read(hook | more).targets[0]) for more in ({}, {"key_lifetime_seconds": 3600}))
    assert (usual.key_seconds, longer.key_seconds, "key_lifetime_seconds" in usual.settings) == (300, 3600, False)
    with pytest.raises(BadInput, match="only with guarantee: keyed"):
        read(hook | {"guarantee": "plain", "key_lifetime_seconds": 3600})
