"""Commits and pushes to a real bare repository."""

import shutil
import subprocess
import tempfile
from datetime import UTC, date, datetime, timedelta

import pytest
from lxml import html
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from activities.targets.base import NoAnswer, NotDelivered, Receipt
from activities.targets.git.branch import fetched
from activities.targets.git.formats import post
from tests.activities.targets.parcels import DAY, parcel, topic, withdrawal
from tests.activities.targets.remote import Forge

RECEIPT = Receipt("harbour/2026-12-25.html on the branch gh-pages")
HOSTILE = [
    "1. *not* _a_ `list` ~~x~~ | a | <b>bold</b> &amp; [a](https://trap.example) ![b](c) www.trap.example :smile:",
    '# {{ 6 | times: 7 }} {% include trap %} {{< trap >}} {{% trap %}} {: .trap} <!--more--> $$x$$ \\ -- ... "q"',
    "- 碼頭 desk@trap.example https://trap.example",
]


@pytest.fixture
def pages(opened, remote):
    return opened(kind="git", url="remote.git")


async def test_a_new_branch_holds_the_same_site_as_a_folder(pages, remote, desk):
    history = [parcel(day=DAY - timedelta(1)), parcel(), parcel(topic("Ferry is late"), version=2), withdrawal(3)]

    assert [await pages.send(each) for each in history][1:] == [RECEIPT] * 3

    await desk.publish(*history)
    assert remote.files() == {".nojekyll": b""} | {f"harbour/{name}": text for name, text in desk.files().items()}
    assert [subject.split()[0] for subject in remote.subjects()] == ["Publish", "Publish", "Correct", "Withdraw"]


async def test_other_peoples_files_and_rules_are_kept_and_change_nothing(pages, remote):
    theirs = {"CNAME": "example.org", "harbour/logo.svg": "<svg/>", ".gitignore": "*.json"}
    remote.push_by_hand(theirs)

    assert await pages.send(parcel()) == RECEIPT

    assert remote.subjects() == ["By hand", "Publish harbour 2026-12-25"]
    assert set(remote.files()) >= {*theirs, "harbour/2026-12-25.json"}
    assert ".nojekyll" not in remote.files()


async def test_a_file_where_the_folder_belongs_is_not_replaced(pages, remote):
    remote.push_by_hand({"harbour": "someone's notes"})

    assert await pages.send(parcel()) == NotDelivered("harbour is in the repository, and is not a folder")


async def test_a_repeat_commits_only_if_the_templates_changed(pages, remote, tmp_path):
    assert [await pages.send(parcel()) for _ in range(2)] == [RECEIPT] * 2
    (templates := tmp_path / "domains/harbour/templates").mkdir(parents=True)
    (templates / "edition.html").write_text("A new look")

    assert await pages.send(parcel()) == RECEIPT

    assert remote.subjects() == ["Publish harbour 2026-12-25", "Redraw harbour 2026-12-25"]
    assert remote.git("diff", "--name-only", "gh-pages~", "gh-pages") == "harbour/2026-12-25.html\n"


def test_a_push_never_replaces_a_commit_that_came_after_the_fetch(remote):
    with fetched(str(remote.path), "gh-pages", 60) as branch:
        branch.commit({"index.html": b"ours"}, "Ours", ("Desk", "desk@example.org"))
        remote.push_by_hand({"CNAME": "example.org"})

        assert branch.push() == "the remote refused the push (fetch first)"
    assert remote.subjects() == ["By hand"]


def overtake_the_next_push(remote):
    remote.hook("update", 'rm "$0"; git update-ref refs/heads/gh-pages refs/heads/theirs')


async def test_a_commit_that_lands_during_the_push_is_built_upon(pages, remote):
    await pages.send(parcel(day=DAY - timedelta(1)))
    remote.push_by_hand({"CNAME": "example.org"}, onto="gh-pages", branch="theirs")
    overtake_the_next_push(remote)

    assert await pages.send(parcel()) == RECEIPT

    assert remote.subjects() == ["Publish harbour 2026-12-24", "By hand", "Publish harbour 2026-12-25"]


async def test_a_higher_version_that_lands_during_the_push_fences_it(pages, opened, remote):
    await opened(kind="git", url="remote.git", branch="theirs").send(withdrawal())
    overtake_the_next_push(remote)

    assert await pages.send(parcel()) == NotDelivered("the site already has version 2 of 2026-12-25, so not 1")


async def test_a_protected_branch_is_a_refusal(pages, remote):
    remote.hook("pre-receive", "exit 1")

    assert await pages.send(parcel()) == NotDelivered("the remote refused the push (pre-receive hook declined)")


async def test_a_push_that_times_out_may_have_arrived(pages, opened, remote):
    remote.hook("post-receive", "sleep 600")

    delivery = await opened(kind="git", url="remote.git", timeout_seconds=3).send(parcel())

    assert delivery == NoAnswer("git push did not finish within 3 s")
    assert await pages.look_up(parcel())


async def test_an_ssh_address_goes_to_the_workers_ssh_command(opened, remote, tmp_path, monkeypatch):
    remote.hook("ssh", f'echo "$1" > {tmp_path}/host; cd {tmp_path}; exec sh -c "$2"')
    monkeypatch.setenv("GIT_SSH_COMMAND", f"{remote.path}/hooks/ssh")
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")

    assert await opened(kind="git", url="git@127.0.0.1:remote.git").send(parcel()) == RECEIPT
    assert (tmp_path / "host").read_text() == "git@127.0.0.1\n"


async def test_a_missing_repository_or_program_is_named(pages, opened, monkeypatch):
    missing = opened(kind="git", url="missing.git")
    assert await missing.send(parcel()) == NotDelivered("there is no repository at that address")
    monkeypatch.setenv("PATH", "")
    assert (await pages.send(parcel())).detail.startswith("git could not be started")


async def test_a_password_reaches_the_remote_and_no_argument_or_file(opened, remote, tmp_path, monkeypatch):
    (tmp_path / "gitconfig").write_text(
        f"[trace2]\nnormalTarget = {tmp_path}/commands\n[credential]\nhelper = store --file {tmp_path}/saved\n"
    )
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with Forge(remote, "desk:hush/now") as forge:
        monkeypatch.setenv("REMOTE", f"http://desk:hush%2Fnow@127.0.0.1:{forge.port}/remote.git")

        assert await opened(kind="git", url_env="REMOTE").send(parcel()) == RECEIPT

    commands = (tmp_path / "commands").read_text()
    assert f"{forge.url}/remote.git" in commands
    assert "@127.0.0.1" not in commands
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"hush" in path.read_bytes()] == []
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("login", ["", "desk:wrong@"])
async def test_without_the_password_nobody_is_asked_for_it(opened, remote, tmp_path, monkeypatch, login):
    remote.hook("ask", f"touch {tmp_path}/asked")
    (tmp_path / "gitconfig").write_text(f"[core]\naskPass = {remote.path}/hooks/ask\n")
    with Forge(remote, "desk:hush") as forge:
        monkeypatch.setenv("REMOTE", f"http://{login}127.0.0.1:{forge.port}/remote.git")

        delivery = await opened(kind="git", url_env="REMOTE").send(parcel())

    assert delivery == NotDelivered("the remote refused access: check the credentials and their permissions")
    assert not (tmp_path / "asked").exists()


def test_front_matter_holds_any_name_and_is_never_dated_after_its_approval():
    evening_before = datetime(2026, 12, 24, 23, tzinfo=UTC)
    edition = parcel(name='Quay: "News"\n---\n#1', version=2).model_copy(update={"authorised_at": evening_before})

    _, front, body = post(edition).split("---\n")

    fields = YAML(typ="safe").load(front)
    assert fields["title"] == 'Quay: "News" --- #1 · 25 December 2026 · Corrected'
    assert datetime.fromisoformat(fields["date"]) == evening_before
    assert body.startswith("\n**Corrected** · This is version 2")


def assert_shows_hostile_text_as_text(page):
    page = html.fromstring(page)
    assert [each.text_content() for each in page.cssselect("h2")] == HOSTILE
    assert [each.text_content() for each in page.cssselect("blockquote p:first-child")] == [f"{x}[1]" for x in HOSTILE]
    assert {link.get("href").partition("#")[0] for link in page.cssselect("a")} == {
        "https://gazette.example/%28a%29%7B%7Bb%7D%7D?c&copy=1"
    }


def hostile_edition():
    topics = [topic(text, text, url="https://gazette.example/(a){{b}}?c&copy=1") for text in HOSTILE]
    return parcel(*topics, day=date(2024, 3, 14))


def test_sources_text_stays_text_in_commonmark():
    body = post(hostile_edition()).split("---\n")[2]

    assert "{" not in body
    assert_shows_hostile_text_as_text(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(body))


@pytest.mark.parametrize(
    ("command", "path", "files"),
    [
        (
            ["hugo", "--destination", "out"],
            "content/posts",
            {"hugo.toml": "", "layouts/_default/single.html": "{{ .Content }}"},
        ),
        (["jekyll", "build", "--destination", "out"], "_posts", {"_layouts/post.html": "{{ content }}"}),
    ],
    ids=["hugo", "jekyll"],
)
async def test_a_real_generator_builds_the_post(opened, remote, tmp_path, command, path, files):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    remote.push_by_hand(files, branch="main")
    await opened(kind="git", url="remote.git", format="markdown", branch="main", path=path).send(hostile_edition())
    remote.git("clone", "--branch=main", ".", site := tmp_path / "clone")

    subprocess.run(command, cwd=site, check=True)  # noqa: ASYNC221

    assert_shows_hostile_text_as_text((site / "out/harbour/2024-03-14.html").read_text())
    assert list((site / "out").rglob("*.json")) == []
