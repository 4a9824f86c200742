"""S3, as MinIO serves it."""

import hashlib
import hmac
import time
from pathlib import Path
from urllib.parse import quote

from support.stack.install import StackError, conda_package
from support.stack.process import HOST, START_TIMEOUT_SECONDS, Server, free_port

from .objects import BUCKET, ObjectStore

VERSION = "2025.01.20.14.49.07"
KEY = "metasync-test"
SECRET = "s3-secret/of+the-tests"


class Minio(ObjectStore):
    root = f"s3a://{BUCKET}"

    def __init__(self, folder: Path) -> None:
        port = free_port()
        program = conda_package("minio-server", VERSION) / "bin" / "minio"
        options = ["--quiet", f"--address={HOST}:{port}", f"--certs-dir={folder / 'certs'}"]
        settings = {
            "MINIO_ROOT_USER": KEY,
            "MINIO_ROOT_PASSWORD": SECRET,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
            "MINIO_SCANNER_SPEED": "slowest",
            "MINIO_API_ODIRECT": "off",
        }
        self.server = Server("MinIO", [program, "server", *options, "data"], folder, port, settings)

    def create_bucket(self) -> None:
        # It listens before it is ready.
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while True:
            try:
                return self.signed("PUT", "")
            except StackError as error:
                if "gave 503" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.1)

    def put(self, key: str, content: bytes) -> None:
        self.signed("PUT", key, content)

    def variables(self, port: int) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": f"http://{HOST}:{port}",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
        }

    def signed(self, method: str, key: str, body: bytes = b"") -> None:
        path = quote(f"/{BUCKET}/{key}" if key else f"/{BUCKET}")
        self.send(method, path, body, sign(method, path, "", self.server.port))


def sign(method: str, path: str, query: str, port: int) -> dict[str, str]:
    """The headers of Signature Version 4. `query` must be encoded and sorted."""
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    payload = "UNSIGNED-PAYLOAD"
    headers = {"host": f"{HOST}:{port}", "x-amz-content-sha256": payload, "x-amz-date": now}
    names = ";".join(headers)
    lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
    request = hashlib.sha256("\n".join([method, path, query, lines, names, payload]).encode())
    scope = f"{now[:8]}/us-east-1/s3/aws4_request"
    signature = f"AWS4{SECRET}".encode()
    for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{request.hexdigest()}"]:
        signature = hmac.digest(signature, part.encode(), "sha256")
    fields = f"Credential={KEY}/{scope}, SignedHeaders={names}, Signature={signature.hex()}"
    return headers | {"authorization": f"AWS4-HMAC-SHA256 {fields}"}
