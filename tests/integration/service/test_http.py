"""The routes, and who may call them."""

import ssl
from urllib.parse import urlsplit

import pytest
import yaml
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate

from support.service import Service, commit_event, eventually
from support.stack.certificates import Identity

TOKEN = "s3cret-t0ken"


def test_routes_answer_as_the_openapi_file_says(serve, add_table):
    table = add_table("trips")
    with serve() as service:
        identity = service.wait_for("trips", status="current")["id"]
        table.commit(["city=oslo"])
        pending = table.begin(["city=rome"])
        spec = yaml.safe_load(service.get("/openapi.yaml").text)
        validate(spec)
        replies = {}
        for route in sorted(spec["paths"], key=lambda route: "post" in spec["paths"][route]):
            ((method, operation),) = [
                p for p in spec["paths"][route].items() if p[0] != "parameters"
            ]
            body = commit_event(table.path) if route == "/v1/commits" else None
            reply = service.request(method.upper(), route.format(id=identity), body)
            response = operation["responses"][
                "default" if "approve" in route else str(reply.status)
            ]
            if "$ref" in response:
                response = spec["components"]["responses"][response["$ref"].split("/")[-1]]
            content = response["content"][reply.headers.get_content_type()]
            if content:
                schema = content["schema"] | {"components": spec["components"]}
                OAS31Validator(schema).validate(reply.json)
                replies[route.split("/")[-1]] = reply.json

    assert [i["state"] for i in replies["timeline"]["timeline"]] == [*["completed"] * 2, "inflight"]
    (write,) = replies["markers"]["unfinished_writes"]
    assert (write["time"], write["markers"][0]["file"][:10]) == (pending, "city=rome/")
    (plan,) = replies["plan"]["tables"]
    assert plan["changes"]["partitions"]["add"] == [{"values": ["oslo"], "path": "city=oslo"}]


def test_a_bad_request_gets_a_reason(serve, add_table):
    event = commit_event(add_table("trips").path)
    padded = event + b" " * (1 << 20)
    with serve("--max-body-mib", "1") as service:
        for status, *request in [
            (400, "POST", "/v1/commits", b""),
            (400, "POST", "/v1/commits", event[:-9]),
            (400, "POST", "/v1/commits", b"[" * 500_000),
            (
                400,
                "POST",
                "/v1/commits",
                event,
                {"Content-Type": "multipart/form-data; boundary=a"},
            ),
            (413, "POST", "/v1/commits", padded),
            (413, "POST", "/v1/commits", iter([padded])),
            (413, "POST", "/v1/commits", None, {"Content-Length": str(1 << 40)}),
            (405, "GET", "/v1/commits"),
            (405, "DELETE", "/v1/tables"),
            (404, "GET", "/v1/tables/absent"),
            (404, "GET", "/v1"),
        ]:
            reply = service.request(*request)
            assert (reply.status, list(reply.json)) == (status, ["error"]), request[:2]
        form = {"Content-Type": "application/x-www-form-urlencoded"}  # As curl -d sends it.
        assert service.request("POST", "/v1/commits", padded[: 1 << 20], form).status == 202


def test_limits_the_rate_but_not_the_probes(serve):
    with serve("--max-request-rate", "2") as service:
        reply = eventually(lambda: (got := service.get("/v1/tables")).status == 429 and got)
        assert reply.headers["Retry-After"] == "1"
        assert service.get("/healthz").status == 200


@pytest.mark.parametrize("saved", [TOKEN, f"\ufeff {TOKEN} \r\n\r\n"])
def test_the_token_guards_all_but_the_probes_and_the_page(serve, add_table, tmp_path, saved):
    event = commit_event(add_table("trips").path)
    (tmp_path / "token").write_text(saved)
    with serve("--token-file", tmp_path / "token", "--log-level", "debug", token=TOKEN) as service:
        table = f"/v1/tables/{service.wait_for('trips', status='current')['id']}"
        guarded = [
            ("GET", path, None) for path in ["/v1/tables", table, f"{table}/plan", "/metrics"]
        ]
        for request in [*guarded, ("POST", "/v1/commits", event)]:
            for headers in [{}, {"HUDI-CALLBACK-KEY": TOKEN[:-1]}, {"Authorization": TOKEN}]:
                assert service.request(*request, headers).status == 401
            reply = service.request(*request, {"Authorization": f"Bearer {TOKEN}"})
            assert reply.status in (200, 202)
            assert TOKEN not in reply.text
        for path in ["/healthz", "/readyz", "/", "/page.js"]:
            assert service.request("GET", path, None, {}).status == 200
        assert TOKEN not in service.log


def test_shows_no_password_of_a_catalog(metasync, trips, closed_uri):
    url = f"postgresql://hive:hunter2@{urlsplit(closed_uri).netloc}/metastore?password=hunter2"
    flags = ["--base-path", trips.path, "--jdbc-url", url, "--log-level", "debug"]
    with Service(metasync.path, *flags) as service:
        table = f"/v1/tables/{service.wait_for('trips', status='failed')['id']}"
        texts = [service.get(p).text for p in ["/v1/tables", table, f"{table}/plan", "/metrics"]]
        assert urlsplit(closed_uri).netloc in texts[-1]
        assert "hunter2" not in "".join([*texts, service.log])


def certify(folder, name):
    made = Identity.self_signed(folder, name, "IP:127.0.0.1")
    return made.certificate, made.key


def test_answers_by_tls_and_takes_a_renewed_certificate(serve, add_table, tmp_path):
    table = add_table("trips")
    certificate, key = certify(tmp_path, "service")
    with serve("--tls-cert", certificate, "--tls-key", key, trust=certificate) as service:
        assert service.url.startswith("https://")
        assert service.announce(table.path).status == 202
        certify(tmp_path, "service")
        with pytest.raises(ssl.SSLCertVerificationError):
            service.get("/healthz")
        service.reload()
        assert service.get("/healthz").status == 200


def test_refuses_to_start_wrongly(metasync, trips, target, tmp_path, serve):
    certificate, _ = certify(tmp_path, "one")
    _, other_key = certify(tmp_path, "other")
    (tmp_path / "empty").write_text("\n")
    kafka = ["--kafka-brokers", "127.0.0.1:1", "--kafka-topic", "commits"]
    for words, message in [
        (["--tls-cert", tmp_path / "absent"], "No such file"),
        (["--tls-cert", certificate, "--tls-key", other_key], "other.key"),
        (["--token-file", tmp_path / "empty"], "must hold the token"),
        (["--cron", "0 0 31 2 *"], "--cron"),
        (["--force-recreate"], "after every commit"),
        (kafka[:2], "--kafka-topic"),
        ([*kafka, "--kafka-properties", "sasl.nonsense=1"], "sasl.nonsense"),
    ]:
        flags = ["--base-path", trips.path, *target, "--listen", "127.0.0.1:0"]
        assert message in metasync("serve", *flags, *words, code=2).errors[0]
    with serve() as first:
        flags = ["--base-path", trips.path, *target, "--listen", urlsplit(first.url).netloc]
        assert "already in use" in metasync("serve", *flags, code=1).errors[0]
