"""Real SMTP servers on loopback, which keep what they take and whose replies a test scripts."""

import asyncio
import email
import email.policy
import ssl
import threading

import trustme
from aiosmtpd.smtp import SMTP, AuthResult

USER, PASSWORD = "desk", "p@ss-of-the-desk"
LOGIN = "desk:p%40ss-of-the-desk@"
HANG_UP, SILENCE = "hang up", "silence"


class Mailroom:
    """`ports` has one for each of plain, starttls and smtps."""

    def __init__(self, authority_file):
        self.envelopes, self.logins = [], []
        self.replies = {}
        """For RCPT or DATA, or for the RCPT of one address."""
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.cert_pem.write_to_path(authority_file)
        self._loop = asyncio.new_event_loop()
        self._servers = {"plain": self._listen(), "starttls": self._listen(tls), "smtps": self._listen(None, tls)}
        self.ports = {name: server.sockets[0].getsockname()[1] for name, server in self._servers.items()}
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def messages(self):
        return [email.message_from_bytes(each.content, policy=email.policy.default) for each in self.envelopes]

    def bodies(self, *kinds):
        return [message.get_body((kind,)).get_content() for message in self.messages for kind in kinds]

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return await self._reply(address if address in self.replies else "RCPT", server)

    async def handle_DATA(self, server, session, envelope):
        if self.replies.get("DATA") in (None, HANG_UP, SILENCE):
            self.envelopes.append(envelope)
        return await self._reply("DATA", server)

    async def _reply(self, command, server):
        reply = self.replies.get(command, "250 OK")
        if reply == HANG_UP:
            server.transport.abort()
        if reply in (HANG_UP, SILENCE):
            await asyncio.Future()  # Cancelled when the connection closes.
        return reply

    def _check(self, server, session, envelope, mechanism, given):
        self.logins.append(given.password.decode())
        return AuthResult(success=(given.login.decode(), given.password.decode()) == (USER, PASSWORD), handled=False)

    def _listen(self, starttls=None, implicit=None):
        def session():
            options = {"tls_context": starttls, "authenticator": self._check, "auth_require_tls": False}
            return SMTP(self, hostname="mailroom", loop=self._loop, **options)

        return self._loop.run_until_complete(self._loop.create_server(session, "127.0.0.1", 0, ssl=implicit))

    async def _close(self):
        for server in self._servers.values():
            server.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
