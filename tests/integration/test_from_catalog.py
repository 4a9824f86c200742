"""Starting from the entries that a catalog already has."""

import copy
import shutil
from types import SimpleNamespace

import pytest
import yaml

from support.damage import disown
from support.lake.writer import TableWriter

ENTRIES = ["alias", "gone", "meters_ro", "meters_rt", "plain", "rides"]


@pytest.fixture
def old(metasync, target, catalog, tmp_path):
    """A lake that others registered, with a new commit in each table."""
    lake = tmp_path / "lake"
    with (
        TableWriter(lake / "trips", partition_fields=["city"]) as trips,
        TableWriter(
            lake / "m", name="meters", merge_on_read=True, partition_fields=["city"]
        ) as meters,
        TableWriter(lake / "gone", name="gone") as gone,
        TableWriter(lake / "stray", name="rides") as stray,
    ):
        for table in (trips, meters):
            table.commit(["city=lima"])
        for table in (gone, stray):
            table.commit([""])
        for table, *flags in [
            (trips, "--table", "rides"),
            (trips, "--table", "alias"),
            (meters, "--snapshot-with-table-name=false"),
            (gone,),
        ]:
            metasync("sync", "--base-path", table.path, *target, *flags)
        for name in catalog.names():
            disown(catalog, name)
        plain = copy.deepcopy(catalog.entry("gone"))
        plain.tableName, plain.parameters = "plain", {"EXTERNAL": "TRUE"}
        plain.sd.inputFormat = "org.apache.hadoop.mapred.TextInputFormat"
        plain.sd.location += "-plain"
        catalog.client.create_table(plain)
        shutil.rmtree(gone.path)
        for table in (trips, meters):
            table.commit(["city=oslo"])
        yield SimpleNamespace(lake=lake, trips=trips, meters=meters)


def statuses(run):
    return {table["table"]: table["status"] for table in run.json["tables"]}


@pytest.mark.parametrize("way", ["metastore_uri", "postgres_url", "hiveserver2_url"])
def test_adopts_each_entry_as_it_is(metasync, old, catalog, request, way):
    flag = "--metastore-uris" if way == "metastore_uri" else "--jdbc-url"
    flags = ["--from-catalog", "--database", catalog.database, flag, request.getfixturevalue(way)]
    plain, gone = catalog.entry("plain"), catalog.entry("gone")
    formats = {name: catalog.entry(name).sd.inputFormat for name in ENTRIES}
    synced = ["alias", "meters_ro", "meters_rt", "rides"]

    run = metasync("sync", *flags, "--json")

    assert statuses(run) == dict.fromkeys(synced, "updated") | {"gone": "skipped"}
    assert "holds no table" in run.err
    assert {name: catalog.entry(name).sd.inputFormat for name in catalog.names()} == formats
    assert (catalog.entry("plain"), catalog.entry("gone")) == (plain, gone)
    for name in synced:
        assert catalog.partition_names(name) == ["city=lima", "city=oslo"]
    assert set(statuses(metasync("sync", *flags, "--json")).values()) == {"unchanged", "skipped"}


def test_a_later_sync_by_path_keeps_to_the_adopted_entries(metasync, old, target, catalog):
    metasync("sync", "--from-catalog", *target)
    metasync("sync", "--from-catalog", *target, "--table", "alias")
    for table in (old.trips, old.meters):
        table.commit(["city=rome"])
        metasync("sync", "--base-path", table.path, *target)
    assert catalog.names() == ENTRIES
    assert [len(catalog.partitions(name)) for name in ("alias", "rides", "meters_ro")] == [3] * 3


def test_the_plan_ends_in_a_summary(metasync, old, target):
    summary = metasync("plan", "--from-catalog", *target).out.rpartition("\n\n")[2]
    assert [line.split() for line in summary.splitlines()] == [
        ["SUMMARY", "ENTRIES", "IN", "ALL"],
        ["partitions", "added", "4", "4"],
        ["its", "table", "is", "gone", "1", "1"],
    ]
    kinds = metasync("plan", "--from-catalog", *target, "--json").json["summary"]
    assert kinds["partitions_added"] == {"entries": 4, "changes": 4}
    assert kinds["created"] == {"entries": 0, "changes": 0}


def test_verify_names_what_is_missing_on_each_side(metasync, old, target, catalog):
    flags = ["--from-catalog", "--root", old.lake, *target]
    metasync("sync", *flags)
    assert catalog.names() == ENTRIES
    text = metasync("verify", *flags, code=3).out
    assert f"gone: drift, its table is gone from file:{old.lake}/gone" in text.replace("//", "")
    assert f"the table at {old.lake}/stray has no entry" in text
    tables = metasync("verify", *flags, "--json", code=3).json["tables"]
    missing = {t["base_path"].rpartition("/")[2]: t["missing"] for t in tables}
    assert missing == {"gone": "table", "stray": "entry", "trips": None, "m": None}


def test_a_lake_that_is_away_is_a_failure(metasync, old, target, catalog):
    before = catalog.everything()
    shutil.rmtree(old.lake)
    assert set(
        statuses(metasync("sync", "--from-catalog", *target, "--json", code=1)).values()
    ) == {"failed"}
    old.lake.mkdir()
    assert "is mounted" in metasync("sync", "--from-catalog", *target, code=1).errors[0]
    assert catalog.everything() == before


def test_a_root_with_create_off_gains_no_entry(metasync, old, target, catalog, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(f"discover:\n  - {{root: {old.lake}, create: false}}\n")
    metasync("sync", "--config", config, *target)
    assert catalog.names() == ENTRIES
    assert len(catalog.partitions("meters_rt")) == len(catalog.partitions("alias")) == 2
    metasync("sync", "--base-path", old.meters.path, "--table", "meters", "--create=false", *target)
    assert catalog.names() == ENTRIES


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("catalog: DB", ["alias", "gone", "meters_ro", "meters_rt", "rides"]),
        ('catalog: "DB.Meters_*"', ["meters_ro", "meters_rt"]),
        ("catalog: [DB.alias, DB.plain]", ["alias"]),
        ('{catalog: DB, exclude: ["*.g*", "meters_*"]}', ["alias", "rides"]),
    ],
)
def test_patterns_choose_entries(metasync, old, proxy, database, tmp_path, item, expected):
    config = tmp_path / "config.yaml"
    config.write_text(
        f"catalog: {{uris: {proxy.uri}}}\ndiscover:\n  - {item.replace('DB', database)}\n"
    )
    assert sorted(statuses(metasync("plan", "--config", config, "--json"))) == expected


def test_a_name_or_a_path_selects(metasync, old, target, database):
    flags = ["plan", "--from-catalog", *target, "--json"]
    for words in (
        ["--table", "meters"],
        ["--table", f"{database}.METERS"],
        ["--base-path", old.meters.path],
    ):
        assert sorted(statuses(metasync(*flags, *words))) == ["meters_ro", "meters_rt"]
    assert "No table named" in metasync(*flags, "--table", "absent", code=2).errors[0]


def test_reads_the_lake_through_the_location_map(metasync, old, target, catalog, tmp_path):
    mount = shutil.copytree(old.lake, tmp_path / "mount")
    shutil.rmtree(old.trips.path / ".hoodie")
    metasync("sync", "--from-catalog", *target, "--location-map", f"{mount}=file://{old.lake}")
    assert catalog.partitions("rides")[1].sd.location.endswith(f"{old.trips.path}/city=oslo")


def test_discover_prints_a_config_that_creates_nothing(metasync, old, target):
    printed = yaml.safe_load(
        metasync("discover", "--from-catalog", *target, "--exclude", "*.gone").out
    )
    assert (len(printed["tables"]), printed["defaults"]["create"]) == (2, False)


def test_bad_input_is_named(metasync, proxy, closed_uri, tmp_path):
    catalog = ["--metastore-uris", proxy.uri]
    run = metasync("sync", "--from-catalog", *catalog, "--database", "absent", code=1)
    assert 'no database "absent"' in run.errors[0]
    run = metasync(
        "sync", "--from-catalog", "--metastore-uris", closed_uri, "--retries", "0", code=1
    )
    assert "Can't find the tables" in run.errors[0]
    run = metasync("plan", *catalog, env={"METASYNC_CATALOG_PATTERN": "default, absent.*"}, code=1)
    assert 'no database "absent"' in run.errors[0]
    assert "does not use" in metasync("drop", "--from-catalog", *catalog, "--yes", code=2).errors[0]
    config = tmp_path / "config.yaml"
    for command, item, message in [
        ("drop", "catalog: sales", "owners' to drop"),
        ("sync", "catalog: thrift://hms:9083", "a pattern of names"),
        ("sync", "catalog:", "has no root"),
    ]:
        config.write_text(f"discover:\n  - {item}\n")
        assert message in metasync(command, "--config", config, *catalog, code=2).errors[0]
    assert proxy.writes == []


@pytest.mark.parametrize("flag", ["--omit-metafields", "--spark-datasource=false"])
def test_an_entry_gains_nothing_that_its_maker_left_out(metasync, on_trips, target, catalog, flag):
    on_trips("sync", flag)
    before = catalog.contents()
    disown(catalog)
    for _ in range(2):
        metasync("sync", "--from-catalog", *target)
        assert catalog.contents() == before


def test_an_entry_with_no_partition_keys_keeps_that_column(metasync, on_trips, target, catalog):
    on_trips("sync", "--partition-value-extractor", "NonPartitionedExtractor")
    before = catalog.columns()
    assert ("city", "string") in before
    disown(catalog)
    assert (
        "NonPartitionedExtractor" in metasync("sync", "--from-catalog", *target, code=1).errors[0]
    )
    assert catalog.columns() == before


@pytest.mark.parametrize("words", [["status"], ["doctor"], ["sync", "--table", "gone"]])
def test_an_entry_whose_table_is_gone_is_a_warning(metasync, old, target, words):
    run = metasync(*words, "--from-catalog", *target)
    assert ".gone: The entry points at" in run.out + run.err
