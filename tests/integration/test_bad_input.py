"""Bad input gets one clear message, the right exit code, and an unchanged catalog."""

import http.server
import json

import pytest

from support.background import WebServer
from support.lake.writer import TableWriter


@pytest.fixture
def refused(on_trips, trips, catalog, proxy):
    """Syncs `trips`, commits to it, and gives a function from more flags to the one error."""
    on_trips("sync")
    trips.commit(["city=rome"])
    before = catalog.everything()
    proxy.calls.clear()

    def run(*words, code=1):
        text = on_trips("sync", *words, code=code)
        as_json = on_trips("sync", "--json", *words, code=code).json
        assert text.err.splitlines() == text.errors
        (error,) = text.errors
        assert error == "error: " + (as_json.get("error") or as_json["tables"][0]["error"])
        assert proxy.writes == []
        assert catalog.everything() == before
        return error

    return run


def test_no_such_path(refused, tmp_path):
    error = refused("--base-path", tmp_path / "absent")
    assert str(tmp_path / "absent") in error
    assert "does not exist" in error


def test_not_a_hudi_table(refused, tmp_path):
    error = refused("--base-path", tmp_path)
    assert str(tmp_path) in error
    assert "not a Hudi table" in error


def test_a_cut_off_commit_file(refused, trips):
    file = trips.instant_file(trips.commit(["city=kyiv"]))
    file.write_bytes(file.read_bytes()[:-40])
    assert file.name in refused()


def test_a_cut_off_json_commit_file(refused, tmp_path):
    with TableWriter(tmp_path / "old", name="old", version=6) as table:
        file = table.instant_file(table.commit([""]))
    file.write_bytes(file.read_bytes()[:-40])
    assert file.name in refused("--base-path", table.path)


def test_a_name_edited_by_hand_fails_the_checksum(refused, trips):
    file = trips.path / ".hoodie" / "hoodie.properties"
    file.write_text(file.read_text().replace("table.name=trips", "table.name=rides"))
    assert "hoodie.table.checksum does not fit" in refused()


def test_a_huge_partition_name_makes_a_short_error(on_trips, trips):
    on_trips("sync")
    commit = {"partitionToWriteStats": {"../" + "x" * 10_000_000: [{"fileId": "f"}]}}
    trips.instant_file(trips.commit(["city=rome"])).write_text(json.dumps(commit))
    for command in ("sync", "plan", "doctor"):
        for form in ([], ["--json", "--log-format", "json"]):
            run = on_trips(command, *form, "--log-level", "debug", code=1)
            assert "xx[...]xx" in run.out + run.err
            assert max(map(len, (run.out + run.err).splitlines())) < 4000


def test_a_hive_conf_dir_with_no_site_file_is_named(metasync, on_trips, trips, tmp_path):
    env = {"HIVE_CONF_DIR": str(tmp_path)}
    fault = f'HIVE_CONF_DIR is "{tmp_path}", which holds no hive-site.xml'
    assert fault in metasync("plan", "--base-path", trips.path, env=env, code=2).errors[0]
    assert f"warning: {fault}" in on_trips("plan", env=env).err


def test_a_path_that_does_not_fit_the_fields(refused, tmp_path):
    with TableWriter(
        tmp_path / "odd", name="odd", merge_on_read=True, partition_fields=["land", "city"]
    ) as table:
        table.commit(["land=pe"])
    error = refused("--base-path", table.path)
    assert '"land=pe"' in error
    assert "--partition-" in error


@pytest.mark.parametrize("command", ["sync", "plan", "verify", "status", "drop"])
def test_the_metastore_is_down(metasync, trips, closed_uri, command):
    flags = ["--base-path", trips.path, "--metastore-uris", closed_uri, "--retry-pause", "1ms"]
    run = metasync(command, *flags, "--json", code=1)
    (error,) = run.errors
    assert closed_uri.removeprefix("thrift://") in error
    assert [table["status"] for table in run.json["tables"]] == ["failed"]


def test_the_port_is_another_servers(metasync, trips):
    class Web(http.server.BaseHTTPRequestHandler):
        def handle(self):
            self.request.recv(4096)
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n")

    with WebServer(("127.0.0.1", 0), Web) as server:
        address = f"127.0.0.1:{server.server_port}"
        flags = ["--metastore-uris", f"thrift://{address}", "--retry-pause", "1ms"]
        run = metasync("sync", "--base-path", trips.path, *flags, code=1)
    (error,) = run.errors
    assert run.err.splitlines() == [error]
    assert address in error
    assert "port" in error


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--databse", "x"], "Did you mean --database?"),
        (["--managed-table"], "--managed-table is refused"),
        (["--batch-sync-num", "0"], "is not a whole number from 1"),
        (["--config", "absent.yaml"], '"absent.yaml": No such file'),
        (["--hoodie-conf", "metasync.ful=true"], "Did you mean metasync.full?"),
        (["--hoodie-conf", "hoodie.datasource.hive_sync.tabel=x"], "hive_sync.table?"),
        (["--database", ""], "--database is empty"),
        (["--listen", "127.0.0.1:0"], "sync does not use --listen, which is for serve"),
        (["--sync-mode", "carrier-pigeon"], "carrier-pigeon"),
        (["--base-file-format", "CSV"], "CSV"),
        (["--partition-value-extractor", "com.example.Custom"], "--partition-pattern"),
        (["--partition-pattern", "(unclosed"], "(unclosed"),
    ],
)
def test_bad_settings(refused, words, message):
    assert message in refused(*words, code=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["snyc"], "Did you mean sync?"),
        (["inspect"], "inspect needs a table. Give its PATH"),
        (["sync"], "Give --base-path PATH"),
        (["plan", "--base-path", "t", "--format", "xml"], "--format takes text, json or sql"),
    ],
)
def test_bad_usage(metasync, closed_uri, words, message):
    run = metasync(*words, "--metastore-uris", closed_uri, "--json", code=2)
    assert message in run.json["error"]
    assert len(run.errors) == 1


@pytest.mark.parametrize(
    "words",
    [
        ["--pass", "hunter2", "--metastore-uris", "thrift://etl:hunter2@"],
        ["--sync-mode", "jdbc", "--jdbc-url", "jdbc:mysql://etl:hunter2@127.0.0.1:1/hive"],
        ["--sync-mode", "jdbc", "--jdbc-url", "jdbc:mysql://127.0.0.1:1/hive?password=hunter2"],
        ["--hoodie-conf", "hoodie.datasource.hive_sync.password:hunter2"],
        ["--hoodie-conf", "metasync.pasword=hunter2"],
        ["--base-path", "nofs://key:hunter2@bucket/trips"],
        ["--table-properties", "fs.s3a.secret.key=hunter2"],
    ],
)
@pytest.mark.parametrize("output", ["--verbose", "--json"])
def test_no_password_is_shown(on_trips, words, output):
    run = on_trips("plan", "--log-level", "debug", output, *words, code=None)
    assert run.out + run.err != ""
    assert "hunter2" not in run.out + run.err


@pytest.mark.parametrize(
    ("flag", "form"),
    [
        ("--metastore-uris", "zk://{}"),
        ("--jdbc-url", "jdbc:hive2://{}/;serviceDiscoveryMode=zooKeeper"),
    ],
)
def test_a_dead_zookeeper_gets_one_line(metasync, trips, closed_uri, flag, form):
    address = closed_uri.removeprefix("thrift://")
    words = ["--base-path", trips.path, flag, form.format(address), "--retry-pause", "1ms"]
    (error,) = metasync("sync", *words, code=1).errors
    assert f"ZooKeeper at {address} refused the connection" in error
