"""Azure's blob service, as Microsoft's emulator serves it."""

import base64
import hmac
from pathlib import Path
from urllib.parse import quote, urlencode

from support.stack.install import conda_package, installed, run
from support.stack.process import HOST, Server, free_port

from .objects import BUCKET, ObjectStore

VERSION = "3.37.0"
NODE_VERSION = "22.22.3"
ACCOUNT = "lakes"
KEY = base64.b64encode(b"the account key of the tests....").decode()


def signature(expiry: str = "2099-01-01T00:00:00Z", permissions: str = "rl") -> str:
    """A shared access signature for the account."""
    version = "2019-12-12"
    text = "\n".join([ACCOUNT, permissions, "b", "sco", "", expiry, "", "", version, ""])
    digest = base64.b64encode(hmac.digest(base64.b64decode(KEY), text.encode(), "sha256"))
    fields = {"sv": version, "ss": "b", "srt": "sco", "sp": permissions, "se": expiry}
    return urlencode(fields | {"sig": digest.decode()})


class Azurite(ObjectStore):
    root = f"abfss://{BUCKET}@{ACCOUNT}.dfs.core.windows.net"

    def __init__(self, folder: Path) -> None:
        programs = conda_package("nodejs", NODE_VERSION) / "bin"

        def install(prefix: Path) -> None:
            options = ["--ignore-scripts", "--no-audit", "--no-fund", f"--prefix={prefix}"]
            run(programs / "node", programs / "npm", "install", *options, f"azurite@{VERSION}")

        main = installed(f"azurite-{VERSION}", install) / "node_modules" / ".bin" / "azurite-blob"
        port = free_port()
        options = ["--silent", "--inMemoryPersistence", "--disableTelemetry"]
        options += ["--skipApiVersionCheck", f"--blobHost={HOST}", f"--blobPort={port}"]
        accounts = {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{KEY}"}
        self.server = Server("Azurite", [programs / "node", main, *options], folder, port, accounts)
        self._writer = signature(permissions="rwc")

    def create_bucket(self) -> None:
        self.send("PUT", f"/{ACCOUNT}/{BUCKET}?restype=container&{self._writer}", b"")

    def put(self, key: str, content: bytes) -> None:
        target = f"/{ACCOUNT}/{BUCKET}/{quote(key)}?{self._writer}"
        self.send("PUT", target, content, {"x-ms-blob-type": "BlockBlob"})

    def variables(self, port: int) -> dict[str, str]:
        endpoint = f"BlobEndpoint=http://{HOST}:{port}/{ACCOUNT}"
        connection = f"AccountName={ACCOUNT};AccountKey={KEY};{endpoint};"
        return {"AZURE_STORAGE_CONNECTION_STRING": connection}
