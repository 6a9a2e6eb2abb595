"""A real PgBouncer in transaction mode, in front of a test's database. All that is not set here is its default."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from sqlalchemy import make_url

from nightdesk.temporal.embedded.server import free_ports
from tests.support.postgres import AS_ROOT, once_it_answers

SETTINGS = """\
[databases]
{url.database} = host={url.host} port={server_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = trust
auth_file = {users}
pool_mode = transaction
; So that one client's transactions meet different sessions.
server_round_robin = 1
"""


@contextmanager
def through_pgbouncer(database_url, folder):
    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed")
    url, (port,) = make_url(database_url), free_ports(0)
    settings, users = folder / "pgbouncer.ini", folder / "users.txt"
    users.write_text(f'"{url.username}" "{url.password or ""}"\n')
    settings.write_text(SETTINGS.format(url=url, server_port=url.port or 5432, port=port, users=users))
    # It reads its files before it gives up being root.
    command = [program, "--quiet", *(["--user", "nobody"] if AS_ROOT else []), settings]
    with subprocess.Popen(command) as pooler:
        try:
            pooled = url.set(host="127.0.0.1", port=port, query={})
            yield once_it_answers(pooled.render_as_string(hide_password=False), pooler)
        finally:
            pooler.kill()
