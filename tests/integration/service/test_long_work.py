"""Long work leaves room for commits, and one table's trouble stays its own."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.service import eventually

BOTH = ["city=lima", "city=oslo"]


@pytest.fixture
def add_large(add_table):
    """Its folders make it large. They are empty, so its sync is quick unless it is stalled."""

    def add(name):
        table = add_table(name)
        for number in range(1100):
            (table.path / f"city={number}").mkdir()
        return table

    return add


def stall_two(proxy, method):
    return [proxy.inject("stall", "before", method=method, nth=nth) for nth in (1, 2)]


def count(service, status):
    return [table["status"] for table in service.tables().values()].count(status)


def test_first_syncs_leave_room(serve, add_table, add_large, proxy, catalog):
    small = add_table("small")
    with serve() as service, ThreadPoolExecutor(2) as callers:
        service.wait_until_current(1)
        stalls = stall_two(proxy, "create_table")
        for table in [add_large(f"large{number}") for number in range(6)]:
            service.announce(table.path)
        assert all(stall.reached.wait(60) for stall in stalls)
        eventually(lambda: count(service, "behind") == 6)
        plans = [callers.submit(service.part, f"large{number}", "plan") for number in range(2)]

        commit = small.commit(["city=oslo"])
        service.announce(small.path)
        service.wait_for("small", last_synced=commit)
        # A table that is made anew is compared in full, and so is a new one.
        shutil.rmtree(small.path)
        commit = add_table("small").commit(["city=rome"])
        service.announce(small.path)
        service.wait_for("small", last_synced=commit)
        service.announce(add_table("new").path)
        service.wait_for("new", status="current")

        assert catalog.names() == ["new", "small"]
        assert service.tables()["large5"]["lag_seconds"] > 0
        assert not any("tables" in plan.result() for plan in plans if plan.done())
        for stall in stalls:
            stall.release()
        service.wait_until_current(8)
        assert service.metric("metasync_errors_total") == 0


def test_new_tables_share_one_search_of_the_catalog(serve, add_table, add_large, proxy):
    listings = 'metasync_catalog_call_duration_seconds_count{call="list_locations"}'
    small = add_table("small")
    with serve() as service:
        service.wait_until_current(1)
        before = service.metric(listings)
        stall = proxy.inject("stall", "before", method="get_table_objects_by_name_req")
        for table in [add_large(f"large{number}") for number in range(6)]:
            service.announce(table.path)
        assert stall.reached.wait(60)
        eventually(lambda: count(service, "behind") == 6)

        commit = small.commit(["city=oslo"])
        service.announce(small.path)
        service.wait_for("small", last_synced=commit)

        stall.release()
        service.wait_until_current(7)
        # Those that were found after the first listing began need a second.
        assert 1 <= service.metric(listings) - before <= 2


def test_a_table_whose_comparison_waits_still_has_its_commits_synced(
    serve, add_table, add_large, proxy, catalog
):
    old, small = add_large("old"), add_table("small")
    with serve("--verify-interval", "300ms") as service:
        service.wait_until_current(2)
        stalls = stall_two(proxy, "create_table")
        for name in "ab":
            service.announce(add_large(name).path)
        assert all(stall.reached.wait(60) for stall in stalls)
        for table in [old, small]:
            catalog.client.drop_partition(catalog.database, table.path.name, ["lima"], False)
        eventually(lambda: catalog.partition_names("small") == ["city=lima"])
        commit = old.commit(["city=oslo"])
        service.announce(old.path)
        service.wait_for("old", last_synced=commit)
        assert catalog.partition_names("old") == ["city=oslo"]
        for stall in stalls:
            stall.release()
        eventually(lambda: catalog.partition_names("old") == BOTH)


def test_sigterm_finishes_an_event_that_waits_for_room(serve, add_large, proxy, catalog):
    with serve() as service:
        stalls = stall_two(proxy, "create_table")
        for name in "abc":
            service.announce(add_large(name).path)
        assert all(stall.reached.wait(60) for stall in stalls)
        eventually(lambda: count(service, "behind") == 3)
        service.process.send_signal(signal.SIGTERM)
        for stall in stalls:
            stall.release()
        assert service.process.wait(60) == 0
    assert catalog.names() == ["a", "b", "c"]
