"""PostgreSQL, holding a metastore's database."""

import os
import pwd
import signal
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from .install import StackError, conda_create, conda_package, run
from .process import HOST, Server, free_port

POSTGRESQL_VERSION = "18.6"
USER = "hive"
DATABASE = "metastore"
# A test of passwords creates a role of its own.
ACCESS_RULES = f"host all {USER} {HOST}/32 trust\nhost all all {HOST}/32 scram-sha-256\n"


def prefix() -> Path:
    return conda_package("postgresql", POSTGRESQL_VERSION)


def url(server: Server, database: str = DATABASE) -> str:
    return f"postgresql://{USER}@{HOST}:{server.port}/{database}"


def metastore_settings(server: Server) -> dict[str, str]:
    return {
        "javax.jdo.option.ConnectionURL": f"jdbc:postgresql://{HOST}:{server.port}/{DATABASE}",
        "javax.jdo.option.ConnectionDriverName": "org.postgresql.Driver",
        "javax.jdo.option.ConnectionUserName": USER,
    }


def create_server(folder: Path, *, durable: bool) -> Server:
    """A new cluster in `folder`, not yet started."""
    folder.mkdir()
    programs, account = prefix(), None
    if os.geteuid() == 0:
        # PostgreSQL refuses to run as root, and another user may not get into root's cache.
        account = pwd.getpwnam("nobody")
        os.chown(folder, account.pw_uid, account.pw_gid)
        programs = folder / "programs"
        conda_create(programs, "--clone", prefix())
    data = folder / "data"
    options = [f"--username={USER}", "--encoding=UTF8", "--locale=C", "--no-sync"]
    run(programs / "bin" / "initdb", *options, data, cwd=folder, account=account)
    (data / "pg_hba.conf").write_text(ACCESS_RULES)

    port = free_port()
    command: list[str | Path] = [programs / "bin" / "postgres", "-D", data, f"--port={port}"]
    command += [f"--listen_addresses={HOST}", "--unix_socket_directories=", f"--fsync={durable}"]
    return Server("PostgreSQL", command, folder, port, account=account, stop_signal=signal.SIGINT)


def create_database(server: Server, scripts: Sequence[Path]) -> None:
    # It listens a moment before it lets clients in.
    is_ready: list[str | Path] = [prefix() / "bin" / "pg_isready", "-qd", url(server, "postgres")]
    while subprocess.call(is_ready) != 0:
        server.wait()
        time.sleep(0.05)
    psql(url(server, "postgres"), f"CREATE DATABASE {DATABASE}")
    psql(url(server), "\n".join(script.read_text() for script in scripts))


def psql(database_url: str, script: str) -> list[str]:
    """Runs SQL and returns the rows, with `|` between their values."""
    options = ["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]
    result = subprocess.run(
        [prefix() / "bin" / "psql", *options, database_url],
        input=script,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if result.returncode != 0:
        raise StackError(f"psql failed:\n{result.stderr}")
    return result.stdout.splitlines()
