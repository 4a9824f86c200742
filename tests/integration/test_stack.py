"""The servers that the other tests rely on."""

import contextlib
import socket
from pathlib import Path

import pytest
from pymetastore.hive_metastore.ttypes import Database
from thrift.protocol.TCompactProtocol import TCompactProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TFramedTransport

from support.stack import (
    COMPACT_PROTOCOL,
    FRAMED_TRANSPORT,
    HIVE_VERSIONS,
    NOTIFICATION_LOG,
    Access,
    Stack,
    beeline,
    psql,
)
from support.stack.client import Client, metastore_client

INPUT_FORMAT = "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat"


def listening_addresses(pid):
    """Of every TCP port of a process, as the kernel writes them: 0100007F is 127.0.0.1."""
    files = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            files.add(str(descriptor.readlink()))
    tables = Path("/proc/net").glob("tcp*")
    rows = [line.split() for table in tables for line in table.read_text().splitlines()]
    return {r[1].partition(":")[0] for r in rows if r[3] == "0A" and f"socket:[{r[9]}]" in files}


def check_ddl(hiveserver2_url, metastore, database, folder):
    script = f"""
        USE {database};
        CREATE EXTERNAL TABLE trips (fare int COMMENT '北京') PARTITIONED BY (city string)
          ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe'
          STORED AS INPUTFORMAT '{INPUT_FORMAT}'
          OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat'
          LOCATION '{folder.as_uri()}';
        ALTER TABLE trips ADD PARTITION (city='lima') PARTITION (city='oslo');
        ALTER TABLE trips ADD COLUMNS (tip int) CASCADE;
        ALTER TABLE trips SET TBLPROPERTIES ('team'='maps');
        ALTER TABLE trips PARTITION (city='oslo') SET LOCATION '{folder.as_uri()}/moved';
        ALTER TABLE trips DROP PARTITION (city='lima');
        SHOW PARTITIONS trips;
    """
    assert beeline(hiveserver2_url, script) == ["city=oslo"]

    table = metastore.get_table(database, "trips")
    assert (table.sd.inputFormat, table.parameters["team"]) == (INPUT_FORMAT, "maps")
    (partition,) = metastore.get_partitions_by_filter(database, "trips", 'city = "oslo"', -1)
    assert partition.sd.location.endswith("/moved")
    assert [(c.name, c.comment) for c in partition.sd.cols] == [("fare", "北京"), ("tip", None)]


def test_the_three_servers_share_one_catalog(
    hiveserver2_url, postgres_url, metastore, database, tmp_path
):
    check_ddl(hiveserver2_url, metastore, database, tmp_path)
    query = f"""SELECT "TBL_NAME" FROM "TBLS" JOIN "DBS" USING ("DB_ID")
                WHERE "NAME" = '{database}'"""
    assert psql(postgres_url, query) == ["trips"]


def test_a_restarted_metastore_keeps_its_address_and_data():
    with Stack() as stack:
        uri = stack.metastore_uri
        with metastore_client(uri) as client:
            client.create_database(Database(name="kept", parameters={}))

        stack.metastore.stop()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", stack.metastore.port))
        stack.metastore.start()

        assert listening_addresses(stack.metastore.handle.pid) == {"0100007F"}
        with metastore_client(uri) as client:
            assert sorted(client.get_all_databases()) == ["default", "kept"]
    assert not stack.folder.exists()


@pytest.mark.full
@pytest.mark.parametrize(
    ("version", "schema"), [("2.3", "2.3.0"), ("3.1", "3.1.0"), ("4", "4.0.0")]
)
def test_each_version_runs_ddl_however_it_is_reached(version, schema, tmp_path):
    with Stack(version, hiveserver2=None) as stack, metastore_client(stack.metastore_uri) as client:
        assert psql(stack.database_url, 'SELECT "SCHEMA_VERSION" FROM "VERSION"') == [schema]
        for transport in ("binary", "http"):
            for authentication in ("PLAIN", "NOSASL"):
                url = stack.add_hiveserver2(Access(transport, authentication))
                name = f"{transport}_{authentication.lower()}"
                assert beeline(url, f"CREATE DATABASE {name};\n") == []
                check_ddl(url, client, name, tmp_path / name)
                assert listening_addresses(stack.servers[-1].handle.pid) == {"0100007F"}
                assert beeline(url, f"DROP DATABASE {name} CASCADE;\n") == []
                stack.servers[-1].stop()
        assert listening_addresses(stack.metastore.handle.pid) == {"0100007F"}


@pytest.mark.full
@pytest.mark.parametrize("version", HIVE_VERSIONS)
def test_settings_choose_framed_transport_and_compact_protocol(version):
    with Stack(version, hiveserver2=None, settings=FRAMED_TRANSPORT | COMPACT_PROTOCOL) as stack:
        transport = TFramedTransport(TSocket("127.0.0.1", stack.metastore.port))
        transport.open()
        with contextlib.closing(transport):
            assert Client(TCompactProtocol(transport)).get_all_databases() == ["default"]


@pytest.mark.full
@pytest.mark.parametrize("version", ["2.3", "3.1"])
def test_settings_turn_on_the_notification_log(version):
    with Stack(version, hiveserver2=None, settings=NOTIFICATION_LOG) as stack:
        with metastore_client(stack.metastore_uri) as client:
            client.create_database(Database(name="logged", parameters={}))
        query = 'SELECT "EVENT_TYPE", "DB_NAME" FROM "NOTIFICATION_LOG"'
        assert psql(stack.database_url, query) == ["CREATE_DATABASE|logged"]
