"""MIT's KDC, with a realm of its own on loopback."""

import os
import subprocess
from pathlib import Path
from typing import Self

from .install import StackError, last_lines
from .process import HOST, Server, free_port

REALM = "METASYNC.TEST"
SERVER_PRINCIPAL = f"hive/localhost@{REALM}"

# No name is looked up in DNS, and the KDC takes no UDP.
PROFILE = """\
[libdefaults]
default_realm = {realm}
dns_lookup_kdc = false
dns_lookup_realm = false
dns_uri_lookup = false
udp_preference_limit = 1
[realms]
{realm} = {{
  kdc = {address}
}}
"""
KDC_PROFILE = """\
[kdcdefaults]
kdc_listen = ""
kdc_tcp_listen = {address}
[realms]
{realm} = {{
  database_name = {folder}/principals
  key_stash_file = {folder}/stash
  max_renewable_life = 1d
}}
[logging]
kdc = STDERR
"""


def _program(name: str) -> Path:
    prefix = Path(os.environ["CONDA_PREFIX"])
    return prefix / ("bin" if name == "kinit" else "sbin") / name


class Kdc:
    """`with Kdc(folder) as kdc` starts it. It knows SERVER_PRINCIPAL, and what `add` adds."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.profile = folder / "krb5.conf"
        # What has a client use this realm, and none of the machine's own tickets or keys.
        self.environment = {
            "KRB5_CONFIG": str(self.profile),
            "KRB5_KDC_PROFILE": str(folder / "kdc.conf"),
            "KRB5CCNAME": f"FILE:{folder}/no-tickets",
            "KRB5_CLIENT_KTNAME": f"FILE:{folder}/no-keytab",
        }
        command: list[str | Path] = [_program("krb5kdc"), "-n"]
        self.server = Server("The KDC", command, folder, free_port(), self.environment)

    def __enter__(self) -> Self:
        facts = {"realm": REALM, "address": f"{HOST}:{self.server.port}", "folder": self.folder}
        self.profile.write_text(PROFILE.format(**facts))
        (self.folder / "kdc.conf").write_text(KDC_PROFILE.format(**facts))
        self._run("kdb5_util", "create", "-s", "-P", os.urandom(16).hex())
        self.server_keytab = self.add(SERVER_PRINCIPAL)
        self.server.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stop()

    def add(self, principal: str, life: str = "10h") -> Path:
        """Creates a principal whose tickets last that long, and returns its keytab."""
        limits = ["-maxlife", life, "-maxrenewlife", "1d"]
        self._run("kadmin.local", "addprinc", "-randkey", "+requires_preauth", *limits, principal)
        return self.rekey(principal)

    def rekey(self, principal: str) -> Path:
        """Returns a new keytab, and outdates the earlier ones."""
        keytab = self.folder / f"{os.urandom(4).hex()}.keytab"
        self._run("kadmin.local", "ktadd", "-k", keytab, principal)
        return keytab

    def kinit(self, principal: str, keytab: Path, *options: str) -> dict[str, str]:
        """Logs in to a new ticket cache, and returns a client's variables for it."""
        cache = f"FILE:{self.folder}/{os.urandom(4).hex()}.tickets"
        self._run("kinit", "-c", cache, "-k", "-t", keytab, *options, principal)
        return self.environment | {"KRB5CCNAME": cache}

    def logins(self, principal: str, outcome: str = "ISSUE") -> int:
        """How many of the principal's logins the KDC has logged with that outcome."""
        lines = self.server.log.read_text().splitlines()
        marks = ("AS_REQ", f" {outcome}:", f" {principal}@")
        return sum(all(mark in line for mark in marks) for line in lines)

    def hadoop_settings(self) -> dict[str, str]:
        """For the core-site.xml of a server in this realm. It offers every protection."""
        return {
            "hadoop.security.authentication": "kerberos",
            "hadoop.rpc.protection": "authentication,integrity,privacy",
            "hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
            # HiveServer2 reads its own results as a job's input, which needs this name.
            "yarn.resourcemanager.principal": SERVER_PRINCIPAL,
        }

    def hive_settings(self) -> dict[str, str]:
        return {
            "hive.metastore.sasl.enabled": "true",
            "hive.metastore.kerberos.principal": SERVER_PRINCIPAL,
            "hive.metastore.kerberos.keytab.file": str(self.server_keytab),
            "hive.server2.authentication.kerberos.principal": SERVER_PRINCIPAL,
            "hive.server2.authentication.kerberos.keytab": str(self.server_keytab),
        }

    def _run(self, program: str, *arguments: str | Path) -> None:
        result = subprocess.run(
            [_program(program), *arguments],
            env=os.environ | self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if result.returncode != 0:
            raise StackError(f"{program} failed:\n{last_lines(result.stdout + result.stderr)}")
