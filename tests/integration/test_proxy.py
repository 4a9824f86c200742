"""The proxy that other tests count calls and inject faults with."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from thrift.transport.TTransport import TTransportException

from support.proxy import Proxy
from support.stack.client import metastore_client


def label(client, database, text):
    entry = client.get_database(database)
    entry.parameters = {"label": text}
    client.alter_database(database, entry)


def test_records_calls_of_any_size(metastore_uri, database):
    with Proxy(metastore_uri) as proxy, metastore_client(proxy.uri) as client:
        names = [f"table_{number}" for number in range(900)]
        assert client.get_table_objects_by_name(database, names) == []
        label(client, database, "new")
    assert proxy.calls == ["get_table_objects_by_name", "get_database", "alter_database"]
    assert proxy.writes == ["alter_database"]
    assert proxy.connections == 1


@pytest.mark.parametrize(
    ("action", "moment", "parameters"),
    [
        ("cut", "before", {}),
        ("truncate", "before", {}),
        ("cut", "after", {"label": "new"}),
        ("truncate", "after", {"label": "new"}),
    ],
)
def test_a_cut_call_is_applied_only_if_it_arrived(
    metastore_uri, metastore, database, action, moment, parameters
):
    with Proxy(metastore_uri) as proxy, metastore_client(proxy.uri) as client:
        proxy.inject(action, moment, nth=2)
        with pytest.raises((TTransportException, EOFError)):
            label(client, database, "new")
    assert metastore.get_database(database).parameters == parameters


def test_a_stalled_call_waits_for_its_release(metastore_uri, metastore, database):
    with Proxy(metastore_uri) as proxy, metastore_client(proxy.uri) as client:
        fault = proxy.inject("stall", "before", method="alter_database")
        with ThreadPoolExecutor() as pool:
            call = pool.submit(label, client, database, "late")
            assert fault.reached.wait(60)
            before = metastore.get_database(database).parameters
            fault.release()
            call.result()
    assert before == {}
    assert metastore.get_database(database).parameters == {"label": "late"}
