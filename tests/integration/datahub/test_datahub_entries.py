"""What a sync leaves in DataHub, as DataHub's own client reads it."""

import json

import pytest

from support.lake.writer import TableWriter

OTHER_SCHEMA = "com.linkedin.schema.OtherSchema"
PLACEMENT = ["status", "subTypes", "dataPlatformInstance", "browsePathsV2"]
TRIP = "[version=2.0].[type=Trip]"
META = ["commit_time", "commit_seqno", "record_key", "partition_path", "file_name"]


def record(name, **types):
    fields = [{"name": field, "type": kind} for field, kind in types.items()]
    return {"type": "record", "name": name, "namespace": f"lake.{name}", "fields": fields}


def array(items):
    return {"type": "array", "items": items}


def logical(kind, name, /, **more):
    return {"type": kind, "logicalType": name, **more}


EVERY_TYPE = record(
    "Trip",
    ID="string",
    nothing="null",
    kind={"type": "enum", "name": "Kind", "symbols": ["CAB"]},
    fare=["null", logical("fixed", "decimal", name="fixed", size=4, precision=9, scale=2)],
    huge=logical("bytes", "decimal", precision=50, scale=0),
    digest={"type": "fixed", "name": "Digest", "size": 4},
    day=logical("int", "date"),
    millis=logical("long", "timestamp-millis"),
    micros=[logical("long", "timestamp-micros"), "null"],
    local=logical("long", "local-timestamp-micros"),
    clock=logical("int", "time-millis"),
    key=logical("string", "uuid"),
    tags=array("string"),
    grid=["null", array(array(["null", "int"]))],
    legs=array(["null", record("Leg", toCity="string", fees={"type": "map", "values": "float"})]),
    last="lake.Leg.Leg",
    either=["null", "int", record("Other", x="boolean"), array("bytes")],
    single=["int"],
    empty=record("Empty"),
)


def properties(aspects):
    return aspects["datasetProperties"]["customProperties"]


def raw_schema(aspects):
    return aspects["schemaMetadata"]["platformSchema"][OTHER_SCHEMA]["rawSchema"]


def fields(aspects):
    return {f["fieldPath"].rpartition(".")[2]: f for f in aspects["schemaMetadata"]["fields"]}


def paths_of(aspects):
    return {field["fieldPath"] for field in aspects["schemaMetadata"]["fields"]}


def assert_fields_are_datahubs(gms, aspects):
    def outline(listed):
        return sorted((f["fieldPath"], *f["type"]["type"], f["nullable"]) for f in listed)

    computed = gms.ask("fields", schema=raw_schema(aspects))
    assert outline(aspects["schemaMetadata"]["fields"]) == outline(computed)


def test_a_first_sync_sends_what_hudi_does(on_trips, trips, gms, dataset, writes):
    commit = trips.commit(["city=rome"])
    assert on_trips("sync").out == "default.trips: created, 9 columns added\n"
    assert writes() == [
        [f"container.{name}" for name in [*PLACEMENT, "containerProperties"]],
        [f"dataset.{n}" for n in [*PLACEMENT, "container", "schemaMetadata", "datasetProperties"]],
    ]

    aspects = dataset()
    container_urn = gms.ask(
        "container_urn", platform="hudi", database="default", instance=None, env="DEV"
    )
    assert aspects["status"] == {"removed": False}
    assert aspects["subTypes"] == {"typeNames": ["Table"]}
    assert aspects["dataPlatformInstance"] == {"platform": "urn:li:dataPlatform:hudi"}
    assert aspects["container"] == {"container": container_urn}
    assert aspects["browsePathsV2"] == {"path": [{"id": container_urn, "urn": container_urn}]}
    assert aspects["datasetProperties"]["name"] == "trips"
    assert list(fields(aspects)) == ["id", "ts", "fare", "city", *(f"_hoodie_{m}" for m in META)]
    got = properties(aspects)
    assert json.loads(got.pop("metasync.state"))["proof"]
    assert got.pop("last_commit_completion_time_sync") > commit
    assert json.loads(got.pop("spark.sql.sources.schema.part.0"))["fields"][-1]["name"] == "city"
    assert got == {
        "hudi.table.type": "COPY_ON_WRITE",
        "hudi.table.version": "NINE",
        "hudi.base.path": f"file:{trips.path}",
        "hudi.partition.fields": "city",
        "inputFormat": "org.apache.hudi.hadoop.HoodieParquetInputFormat",
        "outputFormat": "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
        "serdeClass": "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
        "last_commit_time_sync": commit,
        "spark.path": str(trips.path),
        "spark.hoodie.query.as.ro.table": "false",
        "spark.sql.sources.provider": "hudi",
        "spark.sql.sources.schema.numParts": "1",
        "spark.sql.sources.schema.numPartCols": "1",
        "spark.sql.sources.schema.partCol.0": "city",
    }
    container = gms.ask("read", urn=container_urn)
    assert container["containerProperties"]["name"] == "default"
    assert container["subTypes"] == {"typeNames": ["Database"]}
    assert container["browsePathsV2"] == {"path": []}


def test_only_what_changed_is_sent(on_trips, trips, gms, dataset, writes):
    on_trips("sync")
    assert {r["async"] for r in gms.ask("take_requests") if r["aspects"]} == {"false"}
    for flags in ([], ["--full"]):
        assert on_trips("sync", *flags).out == "default.trips: unchanged\n"
    assert writes() == []

    trips.commit(["city=rome"])
    assert on_trips("status", "--json").json["tables"][0]["commits_behind"] == 1
    on_trips("sync", "--conditional-sync")
    assert writes() == []
    assert on_trips("sync").out == "default.trips: updated\n"
    assert writes() == [["dataset.datasetProperties"]]

    # A metastore would refuse the narrower type.
    trips.set_schema([("id", "string"), ("tip", "double", "€"), ("ts", "int"), ("city", "string")])
    trips.commit(["city=rome"])
    assert "~ column     ts bigint -> int" in on_trips("plan").out
    assert on_trips("sync").out == "default.trips: updated, 1 column added\n"
    assert writes() == [["dataset.schemaMetadata", "dataset.datasetProperties"]]
    aspects = dataset()
    assert list(fields(aspects))[:4] == ["id", "tip", "ts", "city"]
    assert fields(aspects)["tip"]["description"] == "€"
    assert '"tip"' in properties(aspects)["spark.sql.sources.schema.part.0"]


def test_verify_says_what_it_could_not_check(on_trips):
    on_trips("sync")
    unchecked = "Partitions were not checked: this catalog holds none."
    run = on_trips("verify")
    assert run.out == "default.trips: in sync\n"
    assert unchecked in run.err
    assert on_trips("verify", "--json").json["tables"][0]["warnings"] == [unchecked]


def test_a_datahubsynctool_command_line(metasync, gms, tmp_path):
    with TableWriter(tmp_path / "t", version=6, merge_on_read=True, partition_fields=["city"]) as t:
        t.commit(["city=oslo"])
    metasync(
        *("--base-path", t.path, "--database", "unused", "--emitter-server", f"{gms.url}/"),
        *("--database-name", "Sales-EU", "--table-name", "Fares", "--dataset-env", "PROD"),
        *("--data-platform-name", "lake", "--data-platform-instance-name", "west"),
        *("--domain", "urn:li:domain:rides", "--suppress-exceptions", "false"),
        *("--partition-value-extractor", "com.example.Custom"),
        *("--hoodie-conf", "hoodie.meta.sync.datahub.table.properties=team=maps\ntier=a,b"),
        env=gms.confinement,
    )
    place = {"platform": "lake", "instance": "west", "env": "PROD"}
    container = gms.ask("container_urn", database="Sales-EU", **place)
    urn = gms.ask("dataset_urn", name="Sales-EU.Fares", **place)
    assert gms.ask("urns") == [container, urn]
    aspects = gms.ask("read", urn=urn)
    instance = "urn:li:dataPlatformInstance:(urn:li:dataPlatform:lake,west)"
    assert aspects["dataPlatformInstance"]["instance"] == instance
    assert [step["urn"] for step in aspects["browsePathsV2"]["path"]] == [instance, container]
    for entity in (aspects, gms.ask("read", urn=container)):
        assert entity["domains"]["domains"] == ["urn:li:domain:rides"]
    wanted = {
        "hudi.table.type": "MERGE_ON_READ",
        "hudi.table.version": "SIX",
        "spark.hoodie.query.as.ro.table": "false",
        "team": "maps",
        "tier": "a,b",
    }
    assert properties(aspects).items() >= wanted.items()


def test_the_environments_are_datahubs(on_trips, gms):
    refusal = on_trips("sync", "--dataset-env", "LIVE", code=2).errors[0]
    offered = refusal.partition("Use one of ")[2].rstrip(".").split(", ")
    assert sorted(offered) == sorted(gms.ask("environments"))


def test_the_commands_that_only_read(on_trips, trips, gms, writes):
    def status():
        (row,) = on_trips("status", "--json").json["tables"]
        return row["status"], row["commits_behind"]

    assert status() == ("missing", 1)
    assert on_trips("plan").out.startswith("default.trips: create\n")
    assert "would be created" in on_trips("doctor").out
    on_trips("verify", code=3)
    assert (writes(), gms.ask("urns")) == ([], [])

    on_trips("sync")
    writes()
    assert status() == ("current", 0)
    assert "is up to date" in on_trips("doctor").out
    trips.commit(["city=rome"])
    assert status() == ("behind", 1)
    plan = on_trips("plan").out
    assert "last_commit_time_sync" in plan
    assert "partition" not in plan
    assert writes() == []


def test_what_datahub_lacks_is_reported(metasync, on_trips, gms, writes):
    on_trips("sync")
    writes()
    assert "--force-recreate does nothing" in on_trips("sync", "--force-recreate").err
    script = on_trips("plan", "--format", "sql", code=2)
    assert (script.out, "runs no HiveQL" in script.err) == ("", True)
    run = metasync("collect", "--emitter-server", gms.url, env=gms.confinement, code=1)
    assert "list" in run.errors[0]
    assert writes() == []


def test_the_base_path_keeps_its_scheme(on_trips, trips, dataset):
    """Field case 11: only Glue needs s3://."""
    flags = ["--location-map", f"{trips.path}=s3a://pond/meters"]
    on_trips("sync", *flags)
    got = properties(dataset())
    assert got["hudi.base.path"] == got["spark.path"] == "s3a://pond/meters"
    on_trips("verify", *flags)


def test_a_field_added_inside_a_struct(on_trips, trips, gms, dataset):
    """Field case 14."""
    paths = []
    for leg in (record("Leg", a="int", c="int"), record("Leg", a="int", b="string", c="int")):
        trips.set_schema(json.dumps(record("Trip", legs=array(leg), city="string")))
        trips.commit(["city=oslo"])
        plan = on_trips("plan").out
        on_trips("sync")
        assert_fields_are_datahubs(gms, dataset())
        paths.append(paths_of(dataset()))
    assert "array<struct<a:int,c:int>> -> array<struct<a:int,b:string,c:int>>" in plan
    assert paths[1] ^ paths[0] == {f"{TRIP}.[type=array].[type=Leg].legs.[type=string].b"}
    on_trips("verify")


def test_partitions_cost_no_request(on_trips, trips, gms):
    """Field case 21."""
    on_trips("sync")
    cities = [f"city={'x' * 100}{number}" for number in range(300)]
    costs = []
    for change in [(["city=rome"],), (cities,), (cities[:100], "delete_partition")]:
        gms.ask("take_requests")
        trips.commit(*change)
        assert on_trips("sync").out == "default.trips: updated\n"
        costs.append([(r["method"], r["aspects"]) for r in gms.ask("take_requests")])
    assert costs[0] == costs[1] == costs[2]


def test_a_partition_column_that_the_writer_dropped(on_trips, trips, dataset):
    trips.commit(["city=oslo"], recorded_schema=json.dumps(record("Trip", id="string")))
    on_trips("sync")
    assert fields(dataset())["city"]["fieldPath"] == f"{TRIP}.[type=string].city"
    on_trips("verify")


def test_a_union_of_two_fixed_types(to_datahub, dataset, tmp_path):
    hashes = [{"type": "fixed", "name": f"Hash{size}", "size": size} for size in (16, 20)]
    with TableWriter(tmp_path / "trips") as table:
        table.commit([""], recorded_schema=json.dumps(record("Trip", hash=hashes)))
    to_datahub("sync", table.path)
    assert f"{TRIP}.[type=union].[type=fixed].hash" in paths_of(dataset())
    to_datahub("verify", table.path)


def test_field_paths_are_those_of_datahubs_library(to_datahub, gms, dataset, writes, tmp_path):
    with TableWriter(tmp_path / "trips") as table:
        table.commit([""], recorded_schema=json.dumps(EVERY_TYPE))
    to_datahub("sync", table.path)
    aspects = dataset()
    assert json.loads(raw_schema(aspects))["fields"][len(META) :] == EVERY_TYPE["fields"]
    assert_fields_are_datahubs(gms, aspects)
    assert fields(aspects)["millis"]["nativeDataType"] == "long(timestamp-millis)"
    writes()
    to_datahub("sync", table.path, "--full")
    assert writes() == []


def test_a_table_that_hudi_wrote(to_datahub, gms, writes, shared_table_name, unpack_table):
    table = unpack_table(shared_table_name)
    flags = ["--partitioned-by", "year,month,day"] if shared_table_name == "v0_cow_2020" else []
    to_datahub("sync", table, *flags)
    writes()
    to_datahub("sync", table, "--full", *flags)
    assert writes() == []
    _, urn = gms.ask("urns")
    assert_fields_are_datahubs(gms, gms.ask("read", urn=urn))


def test_a_schema_from_a_footer(to_datahub, gms, dataset, tmp_path):
    with TableWriter(tmp_path / "trips", properties={"hoodie.table.create.schema": None}) as table:
        table.commit([""], recorded_schema="")
    to_datahub("sync", table.path)
    assert fields(dataset())["fare"]["fieldPath"] == (
        "[version=2.0].[type=trips_record].[type=double].fare"
    )
    assert_fields_are_datahubs(gms, dataset())


def test_what_others_wrote_stays(on_trips, trips, gms, dataset, trips_urn):
    tags = {"tags": [{"tag": "urn:li:tag:pii"}]}
    theirs = {
        "globalTags": tags,
        "editableDatasetProperties": {"description": "Typed in"},
        "ownership": {"owners": [{"owner": "urn:li:corpuser:etl", "type": "DATAOWNER"}]},
        "datasetProperties": {"description": "Rides", "customProperties": {"team": "北京"}},
    }
    gms.ask("emit", urn=trips_urn, aspects=theirs)
    assert "created" in on_trips("sync").out
    before = dataset()
    for name in ("id", "ts"):
        fields(before)[name].update(description="Theirs", globalTags=tags)
    before["container"] = {"container": "urn:li:container:chosen"}
    edited = {name: before[name] for name in ("schemaMetadata", "container")}
    gms.ask("emit", urn=trips_urn, aspects=edited)

    trips.set_schema([("id", "string"), ("ts", "string"), ("tip", "double"), ("city", "string")])
    trips.commit(["city=oslo"])
    on_trips("sync")
    assert on_trips("drop").out == "default.trips: dropped\n"
    assert dataset()["status"] == {"removed": True}
    assert on_trips("drop").out.endswith("not in the catalog\n")
    on_trips("verify", code=3)
    assert "created" in on_trips("sync").out

    after = dataset()
    assert after["status"] == {"removed": False}
    for name in ("globalTags", "editableDatasetProperties", "ownership", "container"):
        assert after[name] == before[name]
    assert after["datasetProperties"]["description"] == "Rides"
    assert properties(after)["team"] == "北京"
    for name in ("id", "ts"):
        assert fields(after)[name].items() >= {"description": "Theirs", "globalTags": tags}.items()
    assert fields(after)["ts"]["nativeDataType"] == "string"


def test_a_comment_that_left_the_lake_goes(on_trips, trips, dataset):
    for comment in (['a "b" \\ ' + "x" * 300], []):
        trips.set_schema([("id", "string"), ("city", "string", *comment)])
        trips.commit(["city=oslo"])
        on_trips("sync")
        assert [fields(dataset())["city"].get("description")] == (comment or [None])


@pytest.mark.parametrize("damage", ["field", "property", "container", "domain"])
def test_drift_is_found_and_repaired(on_trips, gms, dataset, trips_urn, damage):
    on_trips("sync")
    whole, aspects = dataset(), dataset()
    del aspects["datasetKey"]
    container = whole["container"]["container"]
    flags = ["--domain", "urn:li:domain:rides"] if damage == "domain" else []
    if damage == "field":
        del aspects["schemaMetadata"]["fields"][0]
    elif damage == "property":
        properties(aspects)["hudi.table.type"] = "OTHER"
    elif damage == "container":
        gms.ask("emit", urn=container, aspects={"status": {"removed": True}})
    gms.ask("emit", urn=trips_urn, aspects=aspects)

    assert on_trips("verify", *flags, code=3).out.count("\n") > 1
    assert "updated" in on_trips("sync", *flags).out
    on_trips("verify", *flags)
    assert dataset()["schemaMetadata"] == whole["schemaMetadata"]
    assert properties(dataset())["hudi.table.type"] == "COPY_ON_WRITE"
    assert gms.ask("read", urn=container)["status"] == {"removed": False}
    assert ("domains" in dataset()) == bool(flags)


def as_hudi_leaves_it(schema, paths):
    string = {"type": {"type": {"com.linkedin.schema.StringType": {}}}, "nativeDataType": "string"}
    return {
        "schemaName": "trips",
        "platform": "urn:li:dataPlatform:hudi",
        "version": 0,
        "hash": "",
        "platformSchema": {OTHER_SCHEMA: {"rawSchema": json.dumps(schema)}},
        "fields": [{"fieldPath": path, **string} for path in paths],
    }


def test_taking_over_keeps_hudis_field_paths(to_datahub, gms, dataset, trips_urn, writes, tmp_path):
    columns = {
        "tags": array("string"),
        "fees": ["null", {"type": "map", "values": ["null", "float"]}],
        "legs": array(["null", record("Leg", to="string")]),
    }
    schema = record("Trip", **columns)
    meta = [
        {"name": f"_hoodie_{name}", "type": ["null", "string"], "doc": "", "default": None}
        for name in META
    ]
    # As DataHub's Java converter, which Hudi uses, spells them.
    tails = [
        "[type=array].tags",
        "[type=map].fees",
        "[type=map].[type=float].value",
        "[type=array].legs",
        "[type=array].[type=Leg].items",
        "[type=array].[type=Leg].items.[type=string].to",
        *(f"[type=string].{field['name']}" for field in meta),
    ]
    paths = [f"{TRIP}.{tail}" for tail in tails]
    hudis = as_hudi_leaves_it(schema | {"fields": meta + schema["fields"]}, paths)
    gms.ask("emit", urn=trips_urn, aspects={"schemaMetadata": hudis})
    with TableWriter(tmp_path / "trips") as table:
        table.commit([""], recorded_schema=json.dumps(schema))
        writes()
        assert to_datahub("sync", table.path).out == "default.trips: updated\n"
        assert "dataset.schemaMetadata" not in writes()[0]
        schema = record("Trip", **columns, spare=array("lake.Leg.Leg"))
        schema["fields"][2]["doc"] = "In order"
        table.commit([""], recorded_schema=json.dumps(schema))
    to_datahub("sync", table.path)
    spare = f"{TRIP}.[type=array].[type=Leg].spare"
    assert paths_of(dataset()) == {*paths, spare, f"{spare}.[type=string].to"}
    assert fields(dataset())["legs"]["description"] == "In order"
    to_datahub("verify", table.path)


def test_taking_over_from_hudi_before_1_0(on_trips, gms, dataset, trips_urn):
    old = {
        "schemaMetadata": as_hudi_leaves_it(record("trips_record", id="string"), ["id"]),
        "datasetProperties": {"customProperties": {"last_commit_time_sync": "20200101000000"}},
    }
    gms.ask("emit", urn=trips_urn, aspects=old)
    on_trips("sync")
    assert_fields_are_datahubs(gms, dataset())
    on_trips("verify")


def test_another_tables_dataset_is_refused(on_trips, trips, gms, trips_urn, tmp_path):
    foreign = as_hudi_leaves_it(record("trips", id="string"), ["id"])
    gms.ask("emit", urn=trips_urn, aspects={"schemaMetadata": foreign})
    assert "not Hudi's" in on_trips("sync", code=1).err
    assert "nothing is dropped" in on_trips("drop", code=1).err

    on_trips("sync", "--table-name", "rides")
    trips.copy_to(tmp_path / "moved")
    assert "--allow-move" in on_trips("sync", "--table-name", "rides", code=1).err
    on_trips("sync", "--table-name", "rides", "--allow-move")
    moved = properties(gms.ask("read", urn=trips_urn.replace("trips", "rides")))
    assert (moved["hudi.base.path"], moved["spark.path"]) == (f"file:{trips.path}", str(trips.path))


def test_names_that_differ_in_letter_case_are_two_datasets(metasync, gms, tmp_path):
    for folder, name in (("a", "Trips"), ("b", "trips")):
        with TableWriter(tmp_path / "lake" / folder, name=name, partition_fields=[]) as table:
            table.commit([""])
    flags = ["--sync-mode", "datahub", "--emitter-server", gms.url, "--json"]
    for command in (["discover"], ["sync", "--root"]):
        run = metasync(*command, tmp_path / "lake", *flags, env=gms.confinement)
        assert [table["table"] for table in run.json["tables"]] == ["Trips", "trips"]


def test_a_delta_table_is_on_its_own_platform(to_datahub, rides, gms, writes):
    to_datahub("sync", rides.path)
    rides.set_schema([("id", "short", "A key"), ("home city", "string")])
    to_datahub("sync", rides.path)
    aspects = gms.ask(
        "read", urn="urn:li:dataset:(urn:li:dataPlatform:delta-lake,default.rides,DEV)"
    )
    described = {name: field.get("description") for name, field in fields(aspects).items()}
    assert described == {"id": "A key", "home city": None}

    writes()
    for command in ("sync", "verify", "doctor"):
        to_datahub(command, rides.path)
    assert writes() == []
