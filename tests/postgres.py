"""A throwaway PostgreSQL server on loopback, from the installed binaries."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg


def binaries():
    """The folder that holds initdb: on PATH, or where Debian keeps it."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in reversed(found) if path), None)


class Postgres:
    def __init__(self, *, flushing=True):
        """Without `flushing` it is quicker, and still survives a crash of the server."""
        self.flushing = "on" if flushing else "off"
        self.folder = Path(tempfile.mkdtemp(prefix="pairjury-postgres-"))
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run(
            "initdb",
            "--auth=trust",
            "--username=test",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync",
        )
        self.start()

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync={self.flushing}"
        self._run("pg_ctl", "start", "--wait", "--log", "log", "--options", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def remove(self):
        self.crash()
        shutil.rmtree(self.folder)

    def new_database(self):
        """Its text sorts as people sort it and not by code point, as on most real servers."""
        server, name = f"postgresql://test@127.0.0.1:{self.port}", f"study_{secrets.token_hex(4)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(
                f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'"
            )
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [binaries() / program, "--pgdata", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)
