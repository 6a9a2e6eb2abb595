"""A Temporal server behind TLS, which wants an API key or a client's certificate."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest
import trustme

from tests.workflows.newsroom import on_sqlite

pytestmark = on_sqlite

KEY = "a-private-key"


class Gateway(grpc.GenericRpcHandler):
    """Ends TLS, checks the key if it wants one, and passes each call on unread."""

    def __init__(self, channel, key):
        self._channel, self._key = channel, key

    def service(self, call):
        def forward(request, context):
            metadata = dict(call.invocation_metadata)
            if self._key and metadata.pop("authorization", None) != f"Bearer {self._key}":
                context.abort(grpc.StatusCode.UNAUTHENTICATED, "Request unauthorized.")
            answer = self._channel.unary_unary(call.method).future(request, min(context.time_remaining(), 70))
            context.add_callback(answer.cancel)
            try:
                return answer.result()
            except grpc.RpcError as error:
                context.set_trailing_metadata(error.trailing_metadata() or ())
                context.abort(error.code(), error.details())
            except grpc.FutureCancelledError:
                context.abort(grpc.StatusCode.CANCELLED, "")

        return grpc.unary_unary_rpc_method_handler(forward)


@pytest.fixture
def remote(client, temporal, tmp_path, monkeypatch):
    """Starts the gateway, and gives the settings that get through it."""
    authority = trustme.CA()
    ours, theirs = authority.issue_cert("desk.example"), authority.issue_cert("temporal.example")
    files = {
        "SERVER_CA_CERT": authority.cert_pem,
        "CLIENT_CERT": ours.cert_chain_pems[0],
        "CLIENT_KEY": ours.private_key_pem,
    }

    def remote(wants):
        mutual = wants == "certificate"
        channel = running.enter_context(grpc.insecure_channel(temporal.address, [("grpc.enable_http_proxy", 0)]))
        server = grpc.server(ThreadPoolExecutor(32), [Gateway(channel, None if mutual else KEY)])
        identity = [(theirs.private_key_pem.bytes(), theirs.cert_chain_pems[0].bytes())]
        credentials = grpc.ssl_server_credentials(identity, authority.cert_pem.bytes() if mutual else None, mutual)
        monkeypatch.setenv("TEMPORAL_ADDRESS", f"127.0.0.1:{server.add_secure_port('127.0.0.1:0', credentials)}")
        monkeypatch.setenv("TEMPORAL_TLS_SERVER_NAME", "temporal.example")
        monkeypatch.setenv("TEMPORAL_API_KEY", "" if mutual else f"{KEY}\n")
        for name in files if mutual else ["SERVER_CA_CERT"]:
            files[name].write_to_path(tmp_path / name)
            monkeypatch.setenv(f"TEMPORAL_TLS_{name}_PATH", str(tmp_path / name))
        server.start()
        running.callback(lambda: server.stop(None).wait())

    with ExitStack() as running:
        yield remote


@pytest.mark.thorough
def test_an_edition_is_published_over_tls_with_an_api_key(client, remote, policy, hook):
    remote("key")
    policy.set(review={"mode": "optional"})
    client.spawn("worker.py")
    assert (client.json("run", "coast")["status"], len(hook.received)) == ("COMPLETED", 1)


def test_a_clients_certificate_does_instead_of_a_key(client, remote):
    remote("certificate")
    assert client.json("schedule", "sync")[0]["result"] == "manual"


@pytest.mark.parametrize(
    ("wants", "change", "status", "words"),
    [
        ("key", {"API_KEY": "a-private-mistake"}, 1, "Check TEMPORAL_API_KEY"),
        ("key", {"API_KEY": "a-private\nmistake"}, 2, "TEMPORAL_API_KEY should be one line"),
        ("key", {"TLS_SERVER_CA_CERT_PATH": ""}, 1, "set TEMPORAL_TLS_SERVER_CA_CERT_PATH"),
        ("key", {"TLS_SERVER_CA_CERT_PATH": "missing.pem"}, 2, "missing.pem"),
        ("key", {"TLS_SERVER_NAME": ""}, 1, "set TEMPORAL_TLS_SERVER_NAME"),
        ("key", {"TLS": "false"}, 1, "TEMPORAL_TLS"),
        ("certificate", {"TLS_CLIENT_CERT_PATH": "", "TLS_CLIENT_KEY_PATH": ""}, 1, "TEMPORAL_TLS_CLIENT_CERT_PATH"),
    ],
)
def test_a_refusal_names_the_setting_and_never_the_key(client, remote, monkeypatch, wants, change, status, words):
    remote(wants)
    for name, value in change.items():
        monkeypatch.setenv(f"TEMPORAL_{name}", value)
    said = client("schedule", "sync", status=status).stderr
    assert words in said
    assert "a-private" not in said


def test_tls_to_a_server_that_has_none_says_so(client, monkeypatch):
    monkeypatch.setenv("TEMPORAL_API_KEY", KEY)
    assert "TEMPORAL_TLS=false" in client("schedule", "sync", status=1).stderr
