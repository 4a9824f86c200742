"""What a webhook is told, and that its receiver can't hold up a sync."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.background import InBackground
from support.service import eventually

COLUMNS = [("id", "string"), ("city", "string")]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.may_answer.wait()
        status = self.server.statuses.pop(0) if self.server.statuses else 204
        self.server.messages += [message] * (status == 204)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


class Receiver(InBackground, ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/hooks/hunter2"
        self.messages, self.statuses = [], []
        self.may_answer = threading.Event()
        self.may_answer.set()


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running
        running.may_answer.set()


def test_tells_once_of_each_failure_recovery_and_schema_change(serve, add_table, receiver):
    table = add_table("trips", merge_on_read=True, schema=COLUMNS)
    receiver.statuses = [500]
    with serve("--webhook-url", receiver.url) as service:
        service.wait_for("trips", status="current")
        table.set_schema([*COLUMNS, ("tip", "double")])
        file = table.instant_file(table.commit(["city=oslo"]))
        whole = file.read_bytes()
        file.write_text("damaged")
        service.announce(table.path)
        eventually(lambda: service.metric("metasync_errors_total") > 1)
        file.write_bytes(whole)
        eventually(lambda: len(receiver.messages) == 3)
    failed, changed, recovered = receiver.messages
    assert [m["event"] for m in receiver.messages] == ["failed", "schema_changed", "recovered"]
    assert file.name in failed["error"]
    assert changed["changes"] == [
        {"part": "column", "name": "tip", "before": None, "after": "double"}
    ]
    assert recovered["text"] == f"{recovered['database']}.trips has recovered."


def test_a_receiver_that_hangs_or_refuses_holds_up_nothing(serve, add_table, receiver):
    table = add_table("trips", schema=COLUMNS)
    receiver.may_answer.clear()
    with serve("--webhook-url", receiver.url, "--log-level", "debug", "--parallel", "1") as service:
        service.wait_for("trips", status="current")
        for count in range(1, 4):
            table.set_schema([*COLUMNS, *((f"c{number}", "int") for number in range(count))])
            commit = table.commit(["city=oslo"])
            service.announce(table.path)
            service.wait_for("trips", status="current", last_synced=commit)
        assert receiver.messages == []
        receiver.statuses = [403] * 99
        receiver.may_answer.set()
        eventually(lambda: service.metric('metasync_lost_notices_total{destination="webhook"'))
        assert "HTTP status 403" in eventually(lambda: "is lost" in service.log and service.log)
        assert "hunter2" not in service.log


def test_the_url_must_be_one_for_http(metasync, trips, target):
    run = metasync(
        "serve", "--base-path", trips.path, *target, "--webhook-url", "file:///hunter2", code=2
    )
    assert ("https://" in run.errors[0], "hunter2" in run.err) == (True, False)
