"""A private PostgreSQL server, from the system's own package."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.servers import free_port, is_listening, wait_until


class Postgres:
    def __init__(self):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [
            shutil.which("initdb")
        ]
        assert installed[-1], "These tests need PostgreSQL's server: apt-get install postgresql."
        self._programs, self._port = Path(installed[-1]).parent, free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        self.folder = Path(tempfile.mkdtemp(prefix="arbiter-postgres-"))
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--auth=trust", "--username=owner", "--encoding=UTF8", "--no-sync")
        self.start()

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self.folder}"
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", self.folder / "server.log")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        name = f"log_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def new_managed_database(self):
        """One whose owner is no superuser."""
        name = f"log_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE ROLE {name} LOGIN")
            connection.execute(f"CREATE DATABASE {name} OWNER {name}")
        return self._url(name).replace("owner@", f"{name}@")

    @contextmanager
    def pooled(self):
        """Yields the address of a new database, behind PgBouncer in transaction mode."""
        port, settings = free_port(), self.folder / "pgbouncer.ini"
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._port} user=owner\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n"
        )
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        with subprocess.Popen([program, "-q", settings], user=self._user) as pooler:
            try:
                wait_until(lambda: is_listening(port))
                yield self.new_database().replace(f":{self._port}/", f":{port}/")
            finally:
                pooler.kill()

    def _url(self, name):
        return f"postgresql://owner@127.0.0.1:{self._port}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "-D", self.folder / "data"]
        subprocess.run(
            command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )
