"""What the catalog is told of where a table is."""

import pytest


def test_the_scheme_is_kept_and_another_spelling_is_no_move(
    metasync, location, prefix, target, env, catalog, proxy
):
    metasync("sync", "--base-path", f"s3://pond//{prefix}//trips/", *target, env=env)
    assert catalog.entry().sd.location == f"s3://pond/{prefix}/trips"
    assert catalog.partitions()[0].sd.location == f"s3://pond/{prefix}/trips/city=lima"
    proxy.calls.clear()

    for words in ([], ["--full"]):
        run = metasync("sync", "--base-path", location, *target, *words, "--json", env=env)
        assert run.json["tables"][0]["status"] == "unchanged"
    assert proxy.writes == []


def test_a_mounted_bucket(on_trips, on_store, trips, prefix, location, catalog, proxy):
    mapped = ["--location-map", f"{trips.path.parent}=s3a://pond/{prefix}/"]

    on_trips("sync", *mapped)

    entry = catalog.entry()
    assert (entry.sd.location, entry.sd.serdeInfo.parameters["path"]) == (location, location)
    assert catalog.partitions()[0].sd.location == f"{location}/city=lima"
    proxy.calls.clear()
    on_store("sync")
    on_trips("verify", *mapped)
    on_trips("status", *mapped)
    assert f'is "{location}" to the catalog' in on_trips("doctor", *mapped).out
    assert "--allow-move" in on_trips("sync", code=1).err
    assert proxy.writes == []

    trips.commit(["city=rome"])
    on_trips("sync", *mapped)
    assert catalog.partitions()[2].sd.location == f"{location}/city=rome"
    on_trips("drop", *mapped)
    assert catalog.names() == []


def test_the_longest_whole_folder_counts(metasync, trips, tmp_path, target, catalog):
    trips.copy_to(tmp_path / "env=prod" / "trips")
    config = tmp_path / "tables.yaml"
    config.write_text(
        f"defaults:\n  location_map:\n    {tmp_path}: s3a://pond/all\n"
        f"    {tmp_path}/env=prod: s3a://pond/a=b\n    {tmp_path}/env=prod/tri: s3a://pond/no\n"
        f"tables:\n  - base_path: {trips.path}\n"
    )
    metasync("sync", "--config", config, *target)
    assert catalog.entry().sd.location == "s3a://pond/a=b/trips"

    flag = ["--location-map", f" {tmp_path}/env=prod/ = s3a://pond/a=b"]
    metasync("verify", "--base-path", trips.path, *flag, *target)


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["/mnt/lake"], "such as /mnt/lake=s3a://pond/lake"),
        (["/mnt/lake=pond/lake"], "such as /mnt/lake=s3a://pond/lake"),
        (["/mnt=s3a://a/", "/mnt/=s3a://b/"], "two locations"),
        (["/mnt=s3a://key:hidden@pond/"], "holds a credential"),
    ],
)
def test_a_bad_map(metasync, trips, entries, expected):
    flags = [word for entry in entries for word in ("--location-map", entry)]
    run = metasync("inspect", trips.path, *flags, code=2)
    assert expected in run.err
    assert "hidden" not in run.err
