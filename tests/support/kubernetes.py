"""A real Kubernetes API server on loopback, with no nodes."""

import contextlib
import json
import ssl
import tempfile
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .service import eventually
from .stack.install import conda_package, run
from .stack.process import HOST, Server, free_port

TOKEN = "for-tests"


@dataclass(frozen=True)
class ApiServer:
    url: str
    certificate: Path

    def call(self, path: str, body: object = None) -> tuple[int, str]:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        trust = urllib.request.HTTPSHandler(
            context=ssl.create_default_context(cafile=self.certificate)
        )
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), trust)
        try:
            with opener.open(urllib.request.Request(self.url + path, data, headers)) as reply:
                return reply.status, reply.headers.get("Warning", "")
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def create(self, manifest: dict[str, Any]) -> tuple[int, str]:
        """The status, and the error or warning if there is one."""
        version, kind = manifest["apiVersion"], manifest["kind"].lower()
        group = f"/apis/{version}" if "/" in version else f"/api/{version}"
        return self.call(f"{group}/namespaces/default/{kind}s?fieldValidation=Strict", manifest)


@contextlib.contextmanager
def api_server() -> Iterator[ApiServer]:
    etcd = conda_package("etcd", "3.4.16") / "bin" / "etcd"
    program = conda_package("kubernetes-server", "1.34.3") / "bin" / "kube-apiserver"
    with (
        tempfile.TemporaryDirectory(prefix="metasync-kube-") as name,
        contextlib.ExitStack() as stops,
    ):
        folder = Path(name)
        port, store_port = free_port(), free_port()
        store, peer = f"http://{HOST}:{store_port}", f"http://{HOST}:{free_port()}"
        (folder / "tokens").write_text(f"{TOKEN},admin,1,system:masters\n")
        run("openssl", "genrsa", "-out", folder / "key", "2048")
        store_flags = f"""--listen-client-urls={store} --advertise-client-urls={store}
            --listen-peer-urls={peer} --initial-advertise-peer-urls={peer}
            --initial-cluster=default={peer}"""
        flags = f"""--etcd-servers={store} --cert-dir=. --token-auth-file=tokens
            --bind-address={HOST} --advertise-address={HOST} --secure-port={port}
            --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24
            --service-account-issuer=tests --service-account-key-file=key
            --service-account-signing-key-file=key"""
        for server in [
            Server("etcd", [etcd, *store_flags.split()], folder, store_port),
            Server("kube-apiserver", [program, *flags.split()], folder, port),
        ]:
            stops.callback(server.stop)
            server.start()
        api = ApiServer(f"https://{HOST}:{port}", folder / "apiserver.crt")
        eventually(lambda: api.certificate.exists() and (folder / "apiserver.key").exists())
        eventually(
            lambda: {api.call(p)[0] for p in ["/readyz", "/api/v1/namespaces/default"]} == {200}
        )
        yield api
