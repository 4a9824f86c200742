"""What holds for S3, Azure and Google Cloud Storage alike."""

import subprocess

import pytest

from support.lake.writer import TableWriter
from support.stores.client import whole_environment
from support.stores.gateway import Reply, error

pytestmark = pytest.mark.parametrize(
    "store",
    ["minio", *(pytest.param(name, marks=pytest.mark.full) for name in ("azurite", "gcs"))],
    indirect=True,
)


def listed_prefix(request):
    return request.query.get("prefix", "")


@pytest.mark.full
def test_the_shared_tables_sync_as_from_disk(store, env, prefix, shared_lake, check_like_disk):
    check_like_disk(store.upload(shared_lake, prefix), env)


def test_follows_commits(on_store, store, trips, prefix, location, catalog):
    on_store("sync")
    odd = ["city=são paulo", "city=a+b&c", "city=50%25"]
    trips.commit(odd)
    trips.commit(["city=lima"], "delete_partition")
    store.upload(trips.path, f"{prefix}/trips")

    on_store("sync")

    assert {p.sd.location for p in catalog.partitions()} == {
        f"{location}/{folder}" for folder in ["city=oslo", *odd]
    }
    on_store("verify")


def test_inspect_sees_what_it_sees_on_disk(metasync, store, trips, prefix, env):
    trips.begin(["city=rome"], markers="direct")
    location = store.upload(trips.path, prefix)

    got = metasync("inspect", location, "--json", env=env).json

    assert got == metasync("inspect", trips.path, "--json").json | {"base_path": location}
    assert "city=rome" in repr(got["unfinished_writes"])


@pytest.mark.parametrize(("version", "commits"), [(6, 2), (9, 2), (9, 0)])
def test_a_poll_costs_one_request(
    programs, store, gateway, env, prefix, tmp_path, version, commits
):
    with TableWriter(tmp_path / "t", version=version) as table:
        files = [table.instant_file(table.commit()) for _ in range(commits)]
    command = [programs / "poll_timeline", store.upload(table.path, prefix)]

    def poll(times):
        gateway.requests.clear()
        options = {"input": "\n" * times, "text": True, "env": whole_environment(env)}
        return subprocess.check_output(command, **options).splitlines(), len(gateway.requests)

    (_, first), (lines, more) = poll(1), poll(6)

    assert more - first == 5
    assert lines == ["".join(f"{file.name}={file.stat().st_size} " for file in files)] * 6


def test_discover_and_doctor(metasync, store, trips, prefix, env, target):
    for name in ("eu/rides", "us/west/fares"):
        store.upload(trips.path, f"{prefix}/{name}")
    root = f"{store.root}/{prefix}"

    found = metasync("discover", root, "--table", "{folder}", "--json", env=env).json["tables"]
    report = metasync("doctor", "--root", root, "--table", "{folder}", *target, env=env).out

    assert [t["base_path"] for t in found] == [f"{root}/eu/rides", f"{root}/us/west/fares"]
    assert report.count("is set up to use") == 1
    assert report.count("would be created") == 2


def test_a_folder_that_is_no_table(metasync, store, prefix, env):
    store.put(f"{prefix}/notes/today.txt", b"")
    assert "not a Hudi table" in metasync("inspect", f"{store.root}/{prefix}", code=1, env=env).err
    assert "does not exist" in metasync("inspect", f"{store.root}/none", code=1, env=env).err


FAULTS = {
    "access is denied": {
        "s3a": lambda _: error(403, "AccessDenied"),
        "abfss": lambda _: error(403, "AuthorizationPermissionMismatch"),
        "gs": lambda _: Reply(403, b'{"error": {"code": 403, "message": "No."}}'),
    },
    "requests are throttled": {
        "s3a": lambda _: error(503, "SlowDown"),
        "abfss": lambda _: error(503, "ServerBusy"),
        "gs": lambda _: Reply(429, b'{"error": {"code": 429, "message": "No."}}'),
    },
    "the reply was cut off": dict.fromkeys(["s3a", "abfss", "gs"], Reply.cut_off),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_failed_listing_drops_nothing(on_store, location, gateway, catalog, proxy, cause):
    on_store("sync")
    proxy.calls.clear()
    scheme = location.partition(":")[0]
    # GCS has one listing for the whole table.
    folder = "/trips/" if scheme == "gs" else "/city=oslo/"
    gateway.tamper = lambda request, reply: (
        FAULTS[cause][scheme](reply) if listed_prefix(request).endswith(folder) else reply
    )

    (message,) = on_store("sync", "--full", "--allow-mass-drop", code=1).errors

    assert '"pond"' in message
    assert cause in message
    assert proxy.writes == []
    assert catalog.partition_names() == ["city=lima", "city=oslo"]
