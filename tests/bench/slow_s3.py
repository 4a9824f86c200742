"""A read-only stand-in for S3, since MinIO on two cores takes seconds to list what S3 does not."""

import bisect
import contextlib
import re
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

from support.background import WebServer
from support.stack.process import HOST
from support.stores.objects import BUCKET

PAGE = 1000
AFTER_ALL = "\U0010ffff"


class SlowS3(WebServer):
    """Serves a folder as its bucket. It counts the requests, and delays each."""

    request_queue_size = 512

    def __init__(self, folder: Path, delay_seconds: float) -> None:
        super().__init__((HOST, 0), _Handler)
        self.url = f"http://{HOST}:{self.server_address[1]}"
        self.folder = folder
        self.delay_seconds = delay_seconds
        self.requests: list[str] = []
        self.keys: list[str] = []
        self.entries: dict[str, str] = {}

    def refresh(self) -> None:
        """Takes in the folder as it is now."""
        self.entries = {}
        for file in self.folder.rglob("*"):
            if file.is_file() and file.suffix != ".crc":
                key, status = str(file.relative_to(self.folder)), file.stat()
                modified = time.strftime("%FT%T.000Z", time.gmtime(status.st_mtime))
                self.entries[key] = (
                    f"<Contents><Key>{escape(key)}</Key><LastModified>{modified}</LastModified>"
                    f'<ETag>"0"</ETag><Size>{status.st_size}</Size></Contents>'
                )
        self.keys = sorted(self.entries)

    def listing(self, query: dict[str, str]) -> bytes:
        prefix = query.get("prefix", "")
        after = bytes.fromhex(query.get("continuation-token", "")).decode()
        after = after or query.get("start-after", "")
        at = max(bisect.bisect_left(self.keys, prefix), bisect.bisect_right(self.keys, after))
        end = bisect.bisect_left(self.keys, prefix + AFTER_ALL)
        items: list[str] = []
        while at < end and len(items) < min(PAGE, int(query.get("max-keys", PAGE))):
            after = self.keys[at]
            slash = after.find("/", len(prefix)) if query.get("delimiter") else -1
            if slash < 0:
                items.append(self.entries[after])
                at += 1
            else:
                folder = after[: slash + 1]
                items.append(f"<CommonPrefixes><Prefix>{escape(folder)}</Prefix></CommonPrefixes>")
                after = folder + AFTER_ALL
                at = bisect.bisect_left(self.keys, after, at)
        token = f"<NextContinuationToken>{after.encode().hex()}</NextContinuationToken>"
        return (
            f"<ListBucketResult><IsTruncated>{str(at < end).lower()}</IsTruncated>"
            f"{token if at < end else ''}{''.join(items)}</ListBucketResult>"
        ).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: SlowS3

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        self.server.requests.append(self.path)
        time.sleep(self.server.delay_seconds)
        url = urlsplit(self.path)
        key = unquote(url.path).removeprefix(f"/{BUCKET}").removeprefix("/")
        if not key:
            self._send(200, self.server.listing(dict(parse_qsl(url.query))))
        elif key not in self.server.entries:
            self._send(404, b"<Error><Code>NoSuchKey</Code></Error>")
        else:
            self._send_file(self.server.folder / key)

    def do_HEAD(self) -> None:
        self.do_GET()

    def _send_file(self, file: Path) -> None:
        content = file.read_bytes()
        headers = {"ETag": '"0-1"', "Last-Modified": formatdate(file.stat().st_mtime, usegmt=True)}
        if asked := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            first, last = int(asked[1]), min(int(asked[2]), len(content) - 1)
            headers["Content-Range"] = f"bytes {first}-{last}/{len(content)}"
            self._send(206 if first <= last else 416, content[first : last + 1], headers)
        else:
            self._send(200, content, headers)

    def _send(self, status: int, body: bytes, headers: dict[str, str] | None = None) -> None:
        self.send_response_only(status)
        for name, value in {**(headers or {}), "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
