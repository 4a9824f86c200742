"""A large batch over several Thrift connections."""

import pytest

CITIES = [f"city={number:03}" for number in range(248)]
EVERY = sorted([*CITIES, "city=lima", "city=oslo"])


@pytest.fixture(autouse=True)
def _many_partitions(trips):
    trips.commit(CITIES)


@pytest.mark.parametrize(("parallel", "connections"), [(1, 1), (8, 2)])
def test_uses_as_many_connections_as_are_allowed_and_of_use(
    on_trips, proxy, catalog, parallel, connections
):
    on_trips("sync", "--parallel", parallel)
    assert catalog.partition_names() == EVERY
    assert proxy.connections == proxy.calls.count("add_partitions_req") == connections
    on_trips("verify", "--parallel", parallel)
    assert proxy.calls.count("get_partitions_by_names") == 1


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_lost_piece_is_planned_again(on_trips, proxy, catalog, moment):
    fault = proxy.inject("cut", moment, method="add_partitions_req", nth=2)
    on_trips("sync")
    assert fault.reached.is_set()
    assert catalog.partition_names() == EVERY
    on_trips("verify")


def test_a_server_that_takes_one_connection_gets_it_all(on_trips, proxy, catalog):
    faults = [proxy.inject("cut", "before", method="set_ugi", nth=n) for n in range(2, 20)]
    on_trips("sync", "--retries", 0)
    assert faults[0].reached.is_set()
    assert proxy.calls.count("add_partitions_req") == 1
    assert catalog.partition_names() == EVERY


def test_no_write_follows_a_long_wait_for_a_connection(on_trips, proxy, catalog):
    proxy.inject("drop", "before", method="set_ugi", nth=2)
    on_trips("sync", "--retries", 0, "--connect-timeout", "3s")
    # The run starts again, and so renews its token first.
    before = proxy.writes[: proxy.writes.index("add_partitions_req")]
    assert before[-1].startswith("alter_table")
    assert catalog.partition_names() == EVERY
