"""DataHub's own Hive Metastore source ingests synced tables, by each recipe in conf/readers/."""

from urllib.parse import urlsplit

import pytest

from support.readers import at_metastore, shipped_config
from support.readers.datahub import columns, ingest, schemas


@pytest.fixture(params=["datahub-thrift.yaml", "datahub-postgresql.yaml"])
def recipe(request, synced, metastore_uri, postgres_url):
    database = {"db.example.com:5432": f"127.0.0.1:{urlsplit(postgres_url).port}"}
    address = at_metastore(metastore_uri) if "thrift" in request.param else database
    return shipped_config(request.param, address | {"^sales$": f"^{synced.database}$"})


def watermarks(events):
    return {
        event["entityUrn"]: change["value"]
        for event in events
        if event.get("aspectName") == "datasetProperties"
        for change in event["aspect"]["json"]
        if change["path"] == "/customProperties/last_commit_time_sync"
    }


def test_ingests_columns_types_and_comments(recipe, synced, tmp_path):
    entries = {
        f"urn:li:dataset:(urn:li:dataPlatform:hive,{synced.database}.{name},PROD)": entry
        for name, entry in synced.entries.items()
    }

    events = ingest(recipe, tmp_path)

    assert {urn: columns(schema) for urn, schema in schemas(events)} == {
        urn: sorted(entry.hive_columns) for urn, entry in entries.items()
    }
    assert watermarks(events) == {
        urn: entry.last_commit for urn, entry in entries.items() if entry.last_commit
    }
