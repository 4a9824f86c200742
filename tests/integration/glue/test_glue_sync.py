"""What a sync leaves in Glue, as boto3 reads it."""

import json
import threading

import pytest

from support.glue.gateway import error
from support.glue.moto import ACCOUNT, KEY, REGION, SECRET
from support.lake.writer import TableWriter
from support.stores import minio

GLUE = "hoodie.datasource.meta.sync.glue"


def conf(key, value):
    return ["--hoodie-conf", f"{GLUE}.{key}={value}"]


def cities(count, width=0):
    return [f"city={n:05}{'x' * width}" for n in range(count)]


def types(record):
    return {column["Name"]: column["Type"] for column in record["StorageDescriptor"]["Columns"]}


def sizes(gateway, action, items):
    return sorted((len(request[items]) for request in gateway.requests(action)), reverse=True)


def assert_settled(on_trips, gateway, *flags):
    gateway.calls.clear()
    assert "unchanged" in on_trips("sync", *flags).out
    assert "unchanged" in on_trips("sync", "--full", *flags).out
    on_trips("verify", *flags)
    assert [call.action for call in gateway.calls if call.writes] == []


def test_a_table_is_created_and_followed(on_trips, trips, glue, gateway):
    on_trips("sync")
    last = trips.commit(["city=rome"])
    on_trips("sync")

    entry = glue.entry()
    storage = entry["StorageDescriptor"]
    assert entry["TableType"] == "EXTERNAL_TABLE"
    assert entry["PartitionKeys"] == [{"Name": "city", "Type": "string"}]
    assert entry["Parameters"]["last_commit_time_sync"] == last
    assert entry["Parameters"]["spark.sql.sources.provider"] == "hudi"
    assert storage["InputFormat"] == "org.apache.hudi.hadoop.HoodieParquetInputFormat"
    assert storage["SerdeInfo"]["Parameters"]["path"] == str(trips.path)
    assert types(entry)["fare"] == "double"
    assert glue.locations() == {c: f"file:{trips.path}/city={c}" for c in ("lima", "oslo", "rome")}
    assert types(glue.partitions()["rome"]) == types(entry)
    assert_settled(on_trips, gateway)


def test_s3a_becomes_s3(on_trips, trips, glue, gateway):
    """Field case 11."""
    flags = ["--location-map", f"{trips.path}=s3a://pond/meters"]
    wanted = {city: f"s3://pond/meters/city={city}" for city in ("lima", "oslo")}
    on_trips("sync", *flags)
    assert glue.entry()["StorageDescriptor"]["Location"] == "s3://pond/meters"
    assert glue.locations() == wanted
    assert_settled(on_trips, gateway, *flags)

    # As older releases of Hudi left them.
    old = "s3a://pond/meters/city=oslo"
    glue.edit_partition("oslo", lambda record: record["StorageDescriptor"].update(Location=old))
    on_trips("verify", *flags, code=3)
    on_trips("sync", "--full", *flags)
    assert glue.locations() == wanted


@pytest.mark.parametrize("first", ["sync", "doctor"])
def test_a_lake_on_s3_shares_the_process(
    metasync, trips, glue, target, gateway, env, tmp_path, first
):
    """`sync` starts AWS's SDK for the lake first, and `doctor` for Glue."""
    trips.commit(["city=a,b@c"])
    gateway.keys[minio.KEY] = (minio.SECRET, None)
    with minio.Minio(tmp_path) as store:
        flags = ["--base-path", store.upload(trips.path, "a=b,c/trips"), *target]
        variables = env | store.variables(store.server.port)
        assert metasync(first, *flags, env=variables).err == ""
        metasync("sync", *flags, env=variables)
        assert "unchanged" in metasync("sync", *flags, env=variables).out
    assert glue.locations()["a,b@c"] == "s3://pond/a=b,c/trips/city=a,b@c"


def test_a_field_inside_a_struct_reaches_old_partitions(on_trips, trips, glue, gateway):
    """Field case 14."""

    def set_legs(**fields):
        inner = [{"name": name, "type": kind} for name, kind in fields.items()]
        legs = {"type": "array", "items": {"type": "record", "name": "leg", "fields": inner}}
        columns = [{"name": "legs", "type": legs}, {"name": "city", "type": "string"}]
        trips.set_schema(json.dumps({"type": "record", "name": "trip", "fields": columns}))

    set_legs(a="int", c="int")
    trips.commit(cities(148))
    on_trips("sync")
    set_legs(a="int", b="string", c="int")
    trips.commit(["city=oslo"])

    before = glue.entry(), glue.partitions()
    passing = gateway.tamper
    gateway.tamper = lambda c, go: error("InvalidInputException") if c.writes else go(c.request)
    refusal = on_trips("sync", code=1)
    assert '"legs"' in refusal.out + refusal.err
    assert "--recreate-table-on-error" in refusal.out + refusal.err
    assert (glue.entry(), glue.partitions()) == before

    gateway.tamper = passing
    on_trips("sync")
    records = [glue.entry(), *glue.partitions().values()]
    assert [types(r)["legs"] for r in records] == ["array<struct<a:int,b:string,c:int>>"] * 151
    assert sizes(gateway, "BatchUpdatePartition", "Entries") == [100, 50]
    assert_settled(on_trips, gateway)


@pytest.mark.parametrize("count", [1098, pytest.param(34_998, marks=pytest.mark.full)])
def test_batches_fit(metasync, target, env, glue, gateway, tmp_path, count):
    """Field case 21."""
    long = cities(100, width=200)
    with TableWriter(tmp_path / "trips", partition_fields=["city"], reuse_bytes=True) as table:

        def run(command):
            return metasync(command, "--base-path", table.path, *target, env=env)

        table.commit(["city=lima", "city=oslo", *cities(count - 100), *long])
        run("sync")
        assert set(sizes(gateway, "BatchCreatePartition", "PartitionInputList")) == {100}
        assert len(glue.partitions()) == count + 2

        table.commit(long, "delete_partition")
        run("sync")
        assert sizes(gateway, "BatchDeletePartition", "PartitionsToDelete") == [25] * 4
        assert len(glue.partitions()) == count - 98
        run("verify")
        assert sizes(gateway, "BatchGetPartition", "PartitionsToGet")[0] == 1000


def test_commits_pile_up_no_versions(on_trips, trips, gateway):
    """Field case 21."""
    on_trips("sync")
    trips.commit(["city=oslo"])
    on_trips("sync")
    assert {request["SkipArchive"] for request in gateway.requests("UpdateTable")} == {True}

    trips.commit(["city=oslo"])
    gateway.calls.clear()
    on_trips("sync", "--conditional-sync")
    assert [call.action for call in gateway.calls if call.writes] == []
    on_trips("sync", *conf("skip_table_archive", "false"))
    assert [request["SkipArchive"] for request in gateway.requests("UpdateTable")] == [False]


@pytest.mark.parametrize("nth", [0, 1], ids=["token", "watermark"])
def test_the_older_of_two_syncs_writes_last(on_trips, trips, glue, gateway, nth):
    """Field case 24."""
    on_trips("sync")
    trips.commit(["city=rome"])
    stalled, statuses, newest = [], [], []

    def stall(call, go):
        if call.action != "UpdateTable" or len(stalled) > nth:
            return go(call.request)
        stalled.append(call)
        if len(stalled) > nth:
            newest.append(trips.commit(["city=zug"]))
            on_trips("sync")
        answer = go(call.request)
        statuses.append(answer.status)
        return answer

    gateway.tamper = stall
    on_trips("sync")

    assert statuses[nth] == 400
    assert sorted(glue.partitions()) == ["lima", "oslo", "rome", "zug"]
    assert [glue.entry()["Parameters"]["last_commit_time_sync"]] == newest
    on_trips("verify")


def test_what_others_wrote_stays(on_trips, trips, glue):
    on_trips("sync")
    theirs = {"Description": "Every ride", "Owner": "fares", "Retention": 7}
    in_storage = {"Parameters": {"a": "b"}, "BucketColumns": ["id"], "NumberOfBuckets": 4}

    def annotate(record):
        record.setdefault("Parameters", {})["steward"] = "maps"
        record["LastAnalyzedTime"] = 1_700_000_000
        record["StorageDescriptor"] |= in_storage
        record["StorageDescriptor"]["SerdeInfo"]["Name"] = "theirs"
        record["StorageDescriptor"]["Columns"][5] |= {"Parameters": {"pii": "no"}}

    glue.edit(lambda table: (annotate(table), table.update(theirs)))
    glue.edit(lambda table: table["Parameters"].update({"hudi.metadata-listing-enabled": "TRUE"}))
    glue.edit_partition("oslo", annotate)
    columns = [("id", "string"), ("ts", "long"), ("fare", "double"), ("city", "string")]
    trips.set_schema([*columns, ("tip", "double")])
    trips.commit(["city=lima"])
    on_trips("sync")

    assert glue.entry().items() >= theirs.items()
    assert "comment" not in glue.entry()["Parameters"]
    assert glue.entry()["Parameters"]["hudi.metadata-listing-enabled"] == "TRUE"
    for record in (glue.entry(), glue.partitions()["oslo"]):
        storage = record["StorageDescriptor"]
        assert types(record)["tip"] == "double"
        assert record["Parameters"]["steward"] == "maps"
        assert record["LastAnalyzedTime"].timestamp() == 1_700_000_000
        assert storage.items() >= in_storage.items()
        assert storage["SerdeInfo"]["Name"] == "theirs"
        assert storage["Columns"][5]["Parameters"] == {"pii": "no"}


def test_comments_are_fitted_to_glue(on_trips, trips, glue, gateway):
    trips.set_schema([("id", "string", "x" * 300), ("city", "string", "Where\nit began")])
    trips.commit(["city=oslo"])
    on_trips("sync", "--sync-comment")
    assert glue.entry()["StorageDescriptor"]["Columns"][5]["Comment"] == "x" * 255
    assert glue.entry()["PartitionKeys"][0]["Comment"] == "Where it began"
    assert_settled(on_trips, gateway, "--sync-comment")


@pytest.mark.parametrize("command", ["plan", "sync"])
def test_what_glue_cannot_hold_is_not_sent(on_trips, trips, gateway, tmp_path, command):
    file = tmp_path / "long.properties"
    file.write_text("hoodie.datasource.hive_sync.table_properties=note=" + "x" * 512_001)
    assert "Glue takes 512000" in on_trips(command, "--config", file, code=1).err
    fields = [{"name": f"f{n:0200}", "type": "int"} for n in range(700)]
    wide = {"type": "record", "name": "leg", "fields": fields}
    columns = [{"name": "leg", "type": wide}, {"name": "city", "type": "string"}]
    trips.set_schema(json.dumps({"type": "record", "name": "trip", "fields": columns}))
    trips.commit(["city=oslo"])
    assert "Glue takes 131072" in on_trips(command, code=1).err
    assert gateway.requests("CreateTable") == []


def test_pages_segments_and_threads_miss_nothing(on_trips, trips, glue, gateway):
    trips.commit(cities(298))
    flags = [
        *conf("all_partitions_read_parallelism", 3),
        *conf("changed_partitions_read_parallelism", 3),
        *conf("partition_change_parallelism", 3),
    ]
    together = threading.Barrier(3, timeout=60)

    def meet(call, go):
        first_page = call.action == "GetPartitions" and "NextToken" not in call.request
        if first_page or 100 in map(len, filter(lambda v: type(v) is list, call.request.values())):
            together.wait()
        return go(call.request)

    gateway.page_size = 30
    gateway.tamper = meet
    on_trips("sync", *flags)
    assert len(glue.partitions()) == 300
    assert_settled(on_trips, gateway, *flags)
    assert {r["Segment"]["SegmentNumber"] for r in gateway.requests("GetPartitions")} == {0, 1, 2}
    assert not together.broken


def test_a_wide_tables_calls_take_fewer_partitions(on_trips, trips, glue, gateway):
    trips.set_schema([(f"c{n:0200}", "int") for n in range(300)] + [("city", "string")])
    trips.commit(cities(98))
    on_trips("sync")
    assert len(glue.partitions()) == 100
    assert len(gateway.requests("BatchCreatePartition")) == 2


def test_partition_indexes(metasync, target, env, glue, gateway, tmp_path):
    schema = [("id", "string"), ("city", "string"), ("day", "int"), ("rate", "double")]
    fields = ["city", "day", "rate"]
    with TableWriter(tmp_path / "trips", partition_fields=fields, schema=schema) as table:

        def sync(asked="", *, enable=True):
            flags = conf("partition_index_fields.enable", enable)
            flags += conf("partition_index_fields", asked) if asked else []
            table.commit(["city=oslo/day=1/rate=1.5"])
            return metasync("sync", "--base-path", table.path, *target, *flags, env=env).err

        def finished():
            gateway.finish_indexing()
            return [index["IndexName"] for index in gateway.indexes[glue.database, "trips"]]

        assert 'no index on "rate"' in sync()
        assert finished() == ["hudi_managed_[city]", "hudi_managed_[day]"]
        assert glue.entry()["Parameters"]["partition_filtering.enabled"] == "true"

        indexes = gateway.indexes[glue.database, "trips"]
        indexes[0]["IndexName"] = "theirs"
        assert "leaves 1 change" in sync("Day;city")
        assert "leaves 1 change" in sync("Day;city")
        assert finished() == ["theirs"]
        assert sync("Day;city") == ""
        assert sync(enable=False) == ""
        assert finished() == ["theirs", "hudi_managed_[day, city]"]

        assert "allows 3 indexes" in sync("day;city,day,city;day,rate")
        assert finished()[2:] == ["hudi_managed_[day]"]
        assert "ResourceNumberLimitExceededException" in sync("day;city,day,city;day")
        indexes[1]["IndexStatus"] = "FAILED"
        assert 'failed to build the index on "day;city"' in sync("day;city,day,city;day")
        assert finished()[3:] == ["hudi_managed_[city, day]"]


def test_hudis_entry_is_taken_over_as_it_is(on_trips, trips, glue, gateway):
    """The layout of AWSGlueCatalogSyncClient: every comment is empty, and there is no owner."""

    def columns(**kinds):
        return [{"Name": name, "Type": kind, "Comment": ""} for name, kind in kinds.items()]

    meta = ["commit_time", "commit_seqno", "record_key", "partition_path", "file_name"]
    own = {"id": "string", "ts": "bigint", "fare": "double"}
    parquet = "org.apache.hadoop.hive.ql.io.parquet"
    storage = {
        "Columns": columns(**{f"_hoodie_{name}": "string" for name in meta}, **own),
        "Location": "s3://pond/trips",
        "InputFormat": "org.apache.hudi.hadoop.HoodieParquetInputFormat",
        "OutputFormat": f"{parquet}.MapredParquetOutputFormat",
        "SerdeInfo": {
            "SerializationLibrary": f"{parquet}.serde.ParquetHiveSerDe",
            "Parameters": {
                "hoodie.query.as.ro.table": "false",
                "path": "s3a://pond/trips",
                "serialization.format": "1",
            },
        },
    }
    parameters = {
        "EXTERNAL": "TRUE",
        "hudi.metadata-listing-enabled": "FALSE",
        "last_commit_time_sync": trips.commit(["city=oslo"]),
        "spark.sql.sources.provider": "hudi",
    }
    table = {"Name": "trips", "TableType": "EXTERNAL_TABLE", "StorageDescriptor": storage}
    glue.create(table | {"PartitionKeys": columns(city="string"), "Parameters": parameters})
    oslo = storage | {"Location": "s3://pond/trips/city=oslo"}
    glue.add_partition("trips", {"Values": ["oslo"], "StorageDescriptor": oslo})
    flags = ["--location-map", f"{trips.path}=s3a://pond/trips"]

    on_trips("sync", *flags)
    assert {c.action for c in gateway.calls if c.writes} == {"UpdateTable", "BatchCreatePartition"}
    assert glue.entry()["StorageDescriptor"] == storage
    assert glue.partitions()["lima"]["StorageDescriptor"]["Columns"] == storage["Columns"]
    assert_settled(on_trips, gateway, *flags)

    on_trips("drop", *flags)
    on_trips("sync", *flags)
    ours = glue.entry()
    for column in ours["StorageDescriptor"]["Columns"]:
        column.setdefault("Comment", "")
    assert ours.items() >= table.items()
    assert ours["Parameters"].items() >= parameters.items()


def test_a_writers_properties_work_as_they_stand(metasync, trips, glue, gateway, bare, tmp_path):
    file = tmp_path / "writer.properties"
    file.write_text(f"""
        hoodie.base.path={trips.path}
        hoodie.datasource.hive_sync.database=other
        hoodie.aws.glue.endpoint={gateway.url}
        hoodie.aws.glue.region={REGION}
        hoodie.aws.access.key={KEY}
        hoodie.aws.secret.key={SECRET}
        {GLUE}.catalogId={ACCOUNT}
        {GLUE}.database_name={glue.database}
        {GLUE}.table_name=rides
        {GLUE}.metadata_file_listing=true
        {GLUE}.recreate_table_on_error=true
        {GLUE}.resource_tags=team: fares, home:https://wiki.example
    """)
    metasync("sync", "--config", file, env=bare)
    trips.set_schema([("id", "string"), ("ts", "int"), ("city", "string")])
    trips.commit(["city=rome"])
    metasync("sync", "--config", file, env=bare)

    assert types(glue.entry("rides"))["ts"] == "int"
    assert sorted(glue.partitions("rides")) == ["lima", "oslo", "rome"]
    assert glue.entry("rides")["Parameters"]["hudi.metadata-listing-enabled"] == "TRUE"
    arn = f"arn:aws:glue:{REGION}:{ACCOUNT}:database/{glue.database}"
    tags = glue.client.get_tags(ResourceArn=arn)["Tags"]
    assert tags == {"team": "fares", "home": "https://wiki.example"}
    assert {call.request["CatalogId"] for call in gateway.calls} == {ACCOUNT}


def test_a_table_from_the_catalog_has_its_partitions_touched(
    metasync, on_trips, trips, glue, target, env
):
    on_trips("sync")
    glue.edit_partition("oslo", lambda record: record.update(Parameters={"theirs": "kept"}))
    trips.commit(["city=oslo"])
    metasync("sync", "--from-catalog", "--touch-partitions", *target, env=env)
    keys = {city: sorted(p.get("Parameters", {})) for city, p in glue.partitions().items()}
    assert keys == {"lima": [], "oslo": ["theirs", "transient_lastDdlTime"]}


def test_a_delta_table_gets_the_entry_that_athena_reads(metasync, rides, target, env, glue):
    flags = ["--base-path", rides.path, *target]
    metasync("sync", *flags, env=env)
    rides.set_schema([("city", "date", "Now a day")])
    metasync("sync", *flags, env=env)
    metasync("verify", *flags, env=env)
    entry = glue.entry("rides")
    assert entry["Parameters"]["table_type"] == "delta"
    assert entry["StorageDescriptor"]["Location"] == f"file:{rides.path}"
    assert entry["StorageDescriptor"]["Columns"] == [
        {"Name": "city", "Type": "date", "Comment": "Now a day"}
    ]
