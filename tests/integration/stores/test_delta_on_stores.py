"""A Delta log on a store, where a listing starts near its end."""

import pytest

from support.delta import delta_rs
from support.stores.client import confined
from support.stores.hdfs import Hdfs
from support.stores.minio import Minio

SLOW = [pytest.param(name, marks=pytest.mark.full) for name in ("azurite", "gcs")]


@pytest.fixture
def long_log(rides):
    while rides.version < 130:
        rides.commit()
    delta_rs(rides.path, "DeltaTable(path).create_checkpoint()")
    rides.commit()
    return rides


@pytest.mark.parametrize("store", ["minio", *SLOW], indirect=True)
def test_follows_a_log_in_a_bucket(
    metasync, long_log, store, gateway, prefix, target, env, catalog
):
    flags = ["--base-path", store.upload(long_log.path, f"{prefix}/rides"), *target]
    metasync("sync", *flags, env=env)
    assert catalog.columns("rides") == [("id", "bigint"), ("city", "string")]

    old = set(long_log.path.rglob("*"))
    last = long_log.set_schema([("id", "long")])
    store.upload(long_log.path, f"{prefix}/rides", but=old)
    assert metasync("sync", *flags, "--json", env=env).json["tables"][0]["last_commit"] == last
    assert catalog.columns("rides") == [("id", "bigint")]
    listings = [request.query for request in gateway.requests if "list-type" in request.query]
    assert all(f"{30:020}" in str(query) or f"{130:020}" in str(query) for query in listings)
    assert bool(listings) == isinstance(store, Minio)


@pytest.mark.full
def test_reads_a_log_through_webhdfs(metasync, long_log, tmp_path_factory):
    conf = tmp_path_factory.mktemp("conf")
    with Hdfs(tmp_path_factory.mktemp("hdfs"), long_log.path.parent) as hdfs:
        location = f"webhdfs://127.0.0.1:{hdfs.web_ports[0]}/lake/rides"
        found = metasync("inspect", location, "--json", env=confined(conf)).json
    assert [int(commit["time"]) for commit in found["timeline"]] == list(range(32, 132))
    assert [column["name"] for column in found["columns"]] == ["id", "city"]
