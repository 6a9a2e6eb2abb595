"""A real PostgreSQL for the tests: the one that is named, one in Docker, or one that we start."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import docker
import psycopg
from sqlalchemy import make_url

from nightdesk.temporal.embedded import conda
from nightdesk.temporal.embedded.server import free_ports

AS_ROOT = os.geteuid() == 0


@contextmanager
def postgres_server():
    """The URL of a login that may create databases."""
    if url := os.environ.get("NIGHTDESK_TEST_POSTGRES"):
        yield url
    elif docker_answers():
        from testcontainers.postgres import PostgresContainer

        with PostgresContainer("postgres:17-alpine", driver=None) as container:
            yield container.get_connection_url()
    else:
        with own_server() as url:
            yield url


@contextmanager
def empty_database(server_url, like=None):
    """`like` is the URL of a database to copy."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {make_url(like).database if like else 'template1'}")
        yield make_url(server_url).set(database=name).render_as_string(hide_password=False)
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def docker_answers():
    try:
        return docker.from_env(timeout=5).ping()
    except docker.errors.DockerException:
        return False


def programs():
    """The folder that holds initdb and postgres."""
    if installed := shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None):
        return Path(installed).resolve().parent
    # PostgreSQL will not run as root, and nobody else can read root's home.
    prefix = (Path("/var/cache/nightdesk") if AS_ROOT else conda.cache_folder()) / "postgresql-17"
    conda.fetch("postgresql=17", prefix)
    return prefix / "bin"


@contextmanager
def own_server(*, fsync=False):
    bin_folder, (port,) = programs(), free_ports(0)
    with tempfile.TemporaryDirectory(prefix="nightdesk-postgres-") as folder:
        nobody = pwd.getpwnam("nobody")
        account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if AS_ROOT else {}
        if AS_ROOT:
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        initdb = [bin_folder / "initdb", "-D", folder, "-E", "UTF8", "--no-locale", "-U", "postgres", "--no-sync"]
        subprocess.run([*initdb, "-A", "trust"], check=True, stdout=subprocess.DEVNULL, cwd=folder, **account)
        settings = [f"port={port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", f"fsync={fsync}"]
        if not fsync:  # Nothing has to outlive this server, and a copied database then need not pass through its log.
            settings += ["wal_level=minimal", "max_wal_senders=0", "full_page_writes=off", "autovacuum=off"]
        command = [bin_folder / "postgres", "-D", folder, *(word for each in settings for word in ("-c", each))]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=folder, **account) as server:
            try:
                yield once_it_answers(f"postgresql://postgres@127.0.0.1:{port}/postgres", server)
            finally:
                server.send_signal(signal.SIGINT)


def once_it_answers(url, server):
    while True:
        try:
            psycopg.connect(url).close()
        except psycopg.OperationalError:
            assert server.poll() is None, "PostgreSQL stopped as it started"
            time.sleep(0.05)
        else:
            return url
