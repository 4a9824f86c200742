"""Hudi's setting that renews the time stamps of the partitions that were written to."""

import pytest

TIME = "transient_lastDdlTime"
ON = ["--hoodie-conf", "hoodie.meta.sync.touch.partitions.enabled=true"]
CITIES = ["city=lima", "city=oslo", "city=o'hara", "city=rome"]


def backdate(catalog):
    for partition in catalog.partitions():
        partition.parameters |= {TIME: "1000", "numRows": "7", "theirs": "kept"}
        catalog.client.alter_partition(catalog.database, "trips", partition)


def touched(catalog):
    return [p.values[0] for p in catalog.partitions() if p.parameters[TIME] != "1000"]


@pytest.mark.parametrize("way", ["metastore_uri", "postgres_url", "hiveserver2_url"])
def test_touches_what_new_commits_wrote_and_no_more(metasync, trips, catalog, request, way):
    flag = "--metastore-uris" if way == "metastore_uri" else "--jdbc-url"
    flags = [
        "--base-path",
        trips.path,
        "--database",
        catalog.database,
        flag,
        request.getfixturevalue(way),
    ]
    trips.commit(CITIES)
    metasync("sync", *flags)
    backdate(catalog)
    trips.commit(["city=lima"])
    metasync("sync", *flags)
    assert touched(catalog) == []

    for words in ([], ["--full"]):
        backdate(catalog)
        trips.commit(["city=oslo", "city=o'hara"])
        trips.commit(["city=rome"], "insert_overwrite")
        assert "3 partitions updated" in metasync("sync", *flags, *ON, *words).out
        assert touched(catalog) == ["o'hara", "oslo", "rome"]
        kept = {(p.parameters["numRows"], p.parameters["theirs"]) for p in catalog.partitions()}
        assert kept == {("7", "kept")}
        assert "unchanged" in metasync("sync", *flags, *ON, *words).out


def test_touches_in_batches_and_again_after_a_lost_write(on_trips, trips, catalog, proxy):
    cities = [f"city={number}" for number in range(5)]
    trips.commit(cities)
    on_trips("sync")
    backdate(catalog)
    trips.commit(cities)
    method = "alter_partitions_with_environment_context"
    proxy.inject("cut", "before", method=method)
    on_trips("sync", *ON, "--batch-sync-num", "2")
    assert touched(catalog) == list("01234")
    assert proxy.calls.count(method) == 1 + 3
