"""What `doctor` learns of each kind without sending. That a check sends nothing is in the conformance suite too."""

import pytest

from briefing.failure import BadInput
from tests.activities.targets.mailroom import LOGIN, USER
from tests.activities.targets.parcels import parcel
from tests.activities.targets.remote import Forge
from tests.support.server import Reply, Server


async def test_a_webhook_is_connected_to_and_asked_nothing(opened, port):
    target = opened(kind="webhook", url=f"http://127.0.0.1:{port.getsockname()[1]}/hook")
    with pytest.raises(BadInput, match="could not connect"):
        await target.check()

    port.listen()
    assert "takes a connection" in await target.check()
    with port.accept()[0] as connection:
        assert connection.recv(1) == b""


@pytest.mark.parametrize(("secret", "cause"), [("", "is missing"), ("not base64!", "is not a signing secret")])
async def test_a_webhooks_secret_has_to_be_usable(opened, monkeypatch, hook, secret, cause):
    monkeypatch.setenv("SECRET", secret)
    with pytest.raises(BadInput, match=cause):
        await opened(kind="webhook", url=hook.url, secret_env="SECRET").check()


async def test_a_look_up_that_finds_every_key_is_a_fault(opened, hook):
    assert "answers a look-up" in await opened(kind="webhook", url=hook.url, lookup_url=f"{hook.url}/{{key}}").check()
    assert hook.methods == ["GET"]
    with Server() as catch_all:
        catch_all.answer = lambda _: Reply()
        with pytest.raises(BadInput, match="never sent got 200"):
            await opened(kind="webhook", url=hook.url, lookup_url=f"{catch_all.url}/{{key}}").check()


async def test_mail_logs_in_and_names_a_recipient(opened, mailroom, monkeypatch):
    def mail(login):
        monkeypatch.setenv("SMTP", f"smtp://{login}127.0.0.1:{mailroom.ports['starttls']}")
        return opened(kind="mail", url_env="SMTP", sender="desk@example.org", to="readers@example.org")

    assert "accepts the sender" in await mail(LOGIN).check()
    with pytest.raises(BadInput, match="refused the user and password"):
        await mail(f"{USER}:wrong@").check()
    mailroom.replies["RCPT"] = "550 No relaying"
    with pytest.raises(BadInput, match="refused the recipient with 550"):
        await mail(LOGIN).check()
    assert mailroom.envelopes == []


async def test_a_repository_that_may_be_read_and_not_written_is_a_fault(opened, remote, monkeypatch):
    await opened(kind="git", url="remote.git").send(parcel())
    before = remote.git("count-objects"), remote.git("show-ref")
    with Forge(remote, "desk:hush") as forge:
        monkeypatch.setenv("REMOTE", f"http://desk:hush@127.0.0.1:{forge.port}/remote.git")
        assert "allows a push" in await opened(kind="git", url_env="REMOTE").check()
        with pytest.raises(BadInput, match="refused access"):
            await opened(kind="git", url=f"{forge.url}/remote.git").check()
    assert (remote.git("count-objects"), remote.git("show-ref")) == before


async def test_a_folder_is_not_made_and_a_file_in_its_way_is_a_fault(opened, tmp_path):
    assert "can be read and written" in await opened(kind="folder", path="public/site").check()
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "public").touch()
    with pytest.raises(BadInput, match="Not a directory"):
        await opened(kind="folder", path="public/site").check()
