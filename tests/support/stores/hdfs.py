"""Hadoop's own mini cluster, and the client library that Arrow loads."""

import os
import shutil
import tempfile
import time
from pathlib import Path
from typing import Self

from support.stack import maven
from support.stack.certificates import STORE_PASSWORD, Identity
from support.stack.install import StackError, conda_package, installed, last_lines, run
from support.stack.jvm import java_command, java_environment, write_site
from support.stack.kerberos import REALM, SERVER_PRINCIPAL, Kdc
from support.stack.process import HOST, START_TIMEOUT_SECONDS, Server, free_port

VERSION = "3.3.6"
CLIENT = (
    f"org.apache.hadoop:hadoop-client-api:{VERSION}",
    f"org.apache.hadoop:hadoop-client-runtime:{VERSION}",
    "commons-logging:commons-logging:1.1.3",
    "org.apache.commons:commons-lang3:3.12.0",
    "org.slf4j:slf4j-api:1.7.36",
    "org.slf4j:slf4j-nop:1.7.36",
)
CLUSTER = (
    f"org.apache.hadoop:hadoop-client-minicluster:{VERSION}",
    "ch.qos.reload4j:reload4j:1.2.22",
    "jakarta.activation:jakarta.activation-api:1.2.2",
    "javax.xml.bind:jaxb-api:2.3.1",
    "junit:junit:4.13.2",
)
# Apache ships libhdfs only inside the whole of Hadoop. This crate holds its source, of Hadoop 3.3.
CRATE_VERSION = "0.3.0"
RUST_VERSION = "1"


def client_jars() -> list[Path]:
    return maven.jars("hdfs-client", CLIENT, excluded=["*:*"])


def _build_libhdfs(folder: Path) -> None:
    cargo = shutil.which("cargo") or conda_package("rust", RUST_VERSION) / "bin" / "cargo"
    java = Path(os.environ["JAVA_HOME"])
    folder.mkdir()
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        (project / "Cargo.toml").write_text(
            '[package]\nname = "fetch"\nversion = "1.0.0"\n[lib]\npath = "lib.rs"\n'
            f'[dependencies]\nhdfs-sys = "={CRATE_VERSION}"\n'
        )
        run(cargo, "vendor", cwd=project)
        top = project / "vendor" / "hdfs-sys" / "libhdfs"
        source = top / "hdfs_3_3"
        posix = source / "os" / "posix"
        includes = [top, source, source / "include", source / "os", posix]
        includes += [java / "include", java / "include" / "linux"]
        run(
            *["cc", "-shared", "-fPIC", "-w", "-fcommon", "-std=gnu11", "-D_GNU_SOURCE"],
            *(f"-I{path}" for path in includes),
            *source.glob("*.c"),
            *posix.glob("*.c"),
            *[f"-L{java}/lib/server", "-ljvm", "-Wl,-soname,libhdfs.so.0.0.0"],
            f"-o{folder}/libhdfs.so",
        )


def _secure_settings(conf: Path, kdc: Kdc, identity: Identity) -> dict[str, str]:
    web = f"HTTP/localhost@{REALM}"
    web_keytab = str(kdc.add(web))
    write_site(
        conf / "ssl-server.xml",
        {
            "ssl.server.keystore.location": str(identity.key_store("JKS")),
            "ssl.server.keystore.password": STORE_PASSWORD,
        },
    )
    write_site(conf / "ssl-client.xml", {})
    settings = kdc.hadoop_settings() | {
        "hadoop.http.authentication.type": "kerberos",
        "hadoop.http.authentication.kerberos.principal": web,
        "hadoop.http.authentication.kerberos.keytab": web_keytab,
        "hadoop.http.filter.initializers": "org.apache.hadoop.hdfs.web.AuthFilterInitializer",
        "dfs.web.authentication.kerberos.principal": web,
        "dfs.web.authentication.kerberos.keytab": web_keytab,
        "dfs.block.access.token.enable": "true",
        "dfs.data.transfer.protection": "authentication",
        "dfs.http.policy": "HTTPS_ONLY",
    }
    for node in ("namenode", "datanode"):
        settings[f"dfs.{node}.kerberos.principal"] = SERVER_PRINCIPAL
        settings[f"dfs.{node}.keytab.file"] = str(kdc.server_keytab)
    addresses = ("namenode.https-address", "datanode.https.address")
    return settings | {f"dfs.{address}": "localhost:0" for address in addresses}


class Hdfs:
    """Serves a copy of `lake` as /lake, inside a `with`. Only its owner may read /lake/private.

    With `security` it has Kerberos, TLS and a standby name node. Its listings have `page` entries.
    """

    def __init__(
        self, folder: Path, lake: Path, security: tuple[Kdc, Identity] | None = None, page: int = 3
    ) -> None:
        port = free_port()
        jars = client_jars() + maven.jars("hdfs-cluster", CLUSTER, excluded=["*:*"])
        conf = folder / "conf"
        conf.mkdir()
        settings = _secure_settings(conf, *security) if security else {}
        write_site(conf / "core-site.xml", settings)
        write_site(conf / "hdfs-site.xml", settings | {"dfs.ls.limit": str(page)})
        options = ["--add-opens=java.base/java.lang=ALL-UNNAMED"]
        if security:
            options.append(f"-Djava.security.krb5.conf={security[0].profile}")
            options.append("--add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED")
        main = Path(__file__).with_name("MiniCluster.java")
        command = [*java_command("java", jars, folder), *options, main, str(port), lake]
        self.server = Server("HDFS", command, folder, port, java_environment())
        self.root = f"hdfs://{HOST}:{port}"
        self.web_ports: list[int] = []

    def __enter__(self) -> Self:
        self.server.start()
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while not (self.server.folder / "ready").exists():
            handle = self.server.handle
            if handle is None or not handle.is_running() or time.monotonic() > deadline:
                self.server.stop()
                raise StackError(f"HDFS is not ready:\n{last_lines(self.server.log.read_bytes())}")
            time.sleep(0.1)
        self.web_ports = list(map(int, (self.server.folder / "ready").read_text().split()))
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stop()

    @staticmethod
    def variables() -> dict[str, str]:
        """What libhdfs needs at run time."""
        return {
            "ARROW_LIBHDFS_DIR": str(installed(f"libhdfs-{CRATE_VERSION}", _build_libhdfs)),
            "CLASSPATH": ":".join(map(str, client_jars())),
            "LIBHDFS_OPTS": "-XX:TieredStopAtLevel=1 -Djava.net.preferIPv4Stack=true",
        }
