"""Google Cloud Storage's JSON API, as gcp-storage-emulator serves it."""

import json
import sys
from pathlib import Path
from urllib.parse import quote

from support.stack.install import installed, run
from support.stack.process import HOST, Server, free_port

from .objects import BUCKET, ObjectStore

VERSION = "2026.7.19"


class GcsEmulator(ObjectStore):
    root = f"gs://{BUCKET}"

    def __init__(self, folder: Path) -> None:
        def install(prefix: Path) -> None:
            package = f"gcp-storage-emulator=={VERSION}"
            run(sys.executable, "-m", "pip", "install", f"--target={prefix}", package)

        packages = {"PYTHONPATH": str(installed(f"gcp-storage-emulator-{VERSION}", install))}
        port = free_port()
        options = [f"--host={HOST}", f"--port={port}", "--in-memory"]
        command = [sys.executable, "-m", "gcp_storage_emulator", "start", *options]
        self.server = Server("The GCS emulator", command, folder, port, packages)

    def create_bucket(self) -> None:
        body = json.dumps({"name": BUCKET}).encode()
        self.send("POST", "/storage/v1/b", body, {"Content-Type": "application/json"})

    def put(self, key: str, content: bytes) -> None:
        # The emulator takes an empty object only as a part, and other content best by itself.
        kind, media = "media", "application/octet-stream"
        if not content:
            kind, media = "multipart", "multipart/related; boundary=b"
            content = b"--b\r\n\r\n{}\r\n--b\r\nContent-Type: text/plain\r\n\r\n\r\n--b--"
        target = f"/upload/storage/v1/b/{BUCKET}/o?uploadType={kind}&name={quote(key, safe='')}"
        self.send("POST", target, content, {"Content-Type": media})

    def variables(self, port: int) -> dict[str, str]:
        return {"STORAGE_EMULATOR_HOST": f"{HOST}:{port}"}
