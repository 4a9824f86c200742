"""MySQL or MariaDB, holding a metastore's database."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from .install import StackError, conda_create, installed, run
from .process import HOST, Server, free_port

MYSQL_VERSION = "8.4.2"
USER = "hive"
PASSWORD = "hive-hunter2"
DATABASE = "metastore"
DRIVER = "com.mysql:mysql-connector-j:8.0.33"
SETUP = f"""\
CREATE USER IF NOT EXISTS {USER} IDENTIFIED BY '{PASSWORD}';
GRANT ALL ON *.* TO {USER} WITH GRANT OPTION;
CREATE DATABASE IF NOT EXISTS {DATABASE};
"""


def prefix() -> Path:
    packages = [f"mysql-{part}={MYSQL_VERSION}" for part in ("server", "client")]
    return installed(f"mysql-{MYSQL_VERSION}", lambda folder: conda_create(folder, *packages))


def _unpack_mariadb(folder: Path) -> None:
    """conda-forge has no MariaDB, so this needs Debian's package lists, though not root."""
    folder.mkdir()
    run(
        "apt-get", "download", "mariadb-server-core", "libaio1", "libnuma1", "liburing2", cwd=folder
    )
    for package in folder.glob("*.deb"):
        run("dpkg-deb", "--extract", package, folder)


def url(server: Server, database: str = DATABASE) -> str:
    return f"mysql://{USER}:{PASSWORD}@{HOST}:{server.port}/{database}"


def metastore_settings(server: Server) -> dict[str, str]:
    options = "sslMode=DISABLED&allowPublicKeyRetrieval=true"
    return {
        "javax.jdo.option.ConnectionURL": f"jdbc:mysql://{HOST}:{server.port}/{DATABASE}?{options}",
        "javax.jdo.option.ConnectionDriverName": "com.mysql.cj.jdbc.Driver",
        "javax.jdo.option.ConnectionUserName": USER,
        "javax.jdo.option.ConnectionPassword": PASSWORD,
    }


def create_server(kind: str, folder: Path, *, durable: bool, options: Sequence[str] = ()) -> Server:
    """A new "mysql" or "mariadb" in `folder`, not yet started."""
    folder.mkdir()
    common = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"]
    common += ["--user=root"] if os.geteuid() == 0 else []
    common += ["--secure-file-priv=", f"--socket={folder}/socket"]
    if not durable:
        common += ["--innodb-flush-log-at-trx-commit=0", "--skip-log-bin", "--innodb-doublewrite=0"]
    environment = {}
    if kind == "mysql":
        command = [str(prefix() / "bin" / "mysqld"), *common, "--mysqlx=off"]
        run(*command, "--initialize-insecure")
    else:
        root = installed("mariadb-debian", _unpack_mariadb)
        environment["LD_LIBRARY_PATH"] = ":".join(map(str, root.glob("usr/lib/*-linux-gnu")))
        command = [str(root / "usr/sbin/mariadbd"), *common, f"--basedir={root}/usr"]
        (folder / "data").mkdir()
        tables = (root / "usr/share/mysql/mysql_system_tables.sql").read_text()
        subprocess.run(
            [*command, "--bootstrap"],
            input=f"CREATE DATABASE mysql;\nUSE mysql;\n{tables}".encode(),
            env=os.environ | environment,
            capture_output=True,
            check=True,
        )
    (folder / "setup.sql").write_text(SETUP)
    port = free_port()
    command += [f"--port={port}", f"--bind-address={HOST}", "--skip-name-resolve"]
    command += [f"--init-file={folder}/setup.sql", *options]
    return Server(kind, command, folder, port, environment)


def create_database(server: Server, scripts: Sequence[Path]) -> None:
    # It may listen a moment before it has run its first statements.
    for _ in range(100):
        if (
            subprocess.run(
                client(url(server)), input=b"", capture_output=True, check=False
            ).returncode
            == 0
        ):
            break
        time.sleep(0.1)
    run_scripts(url(server), scripts)


def run_scripts(database_url: str, scripts: Sequence[Path]) -> None:
    mysql(
        database_url, "\n".join(["SET sql_mode = '';", *(script.read_text() for script in scripts)])
    )


def client(database_url: str) -> list[str | Path]:
    """MySQL's own, which serves both. It takes names in double quotes, as PostgreSQL does."""
    address = urlsplit(database_url)
    return [
        *(prefix() / "bin" / "mysql", "--no-defaults", "--batch", "--raw", "--skip-column-names"),
        *(
            "--default-character-set=utf8mb4",
            "--init-command=SET NAMES utf8mb4, sql_mode = 'ANSI_QUOTES'",
        ),
        *(f"--host={HOST}", f"--port={address.port}", f"--user={USER}", f"--password={PASSWORD}"),
        address.path[1:],
    ]


def mysql(database_url: str, script: str) -> list[str]:
    """Runs SQL and returns the rows, with `|` between their values."""
    result = subprocess.run(
        client(database_url), input=script, capture_output=True, encoding="utf-8", check=False
    )
    if result.returncode != 0:
        raise StackError(f"mysql failed:\n{result.stderr}")
    return result.stdout.replace("\t", "|").splitlines()
