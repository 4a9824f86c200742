"""The database back end when connections fail, and when others write at the same time."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.metastore_database import DatabaseProxy, is_mysql, orphans, sql

TWO = ["city=lima", "city=oslo"]


@pytest.fixture
def relay(database_url):
    with DatabaseProxy(database_url) as running:
        yield running


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_cut_at_any_message_leaves_all_or_nothing(sync, trips, catalog, database_url, moment):
    old_orphans = orphans(database_url)
    outcomes = set()
    for nth in range(1, 1000):
        with DatabaseProxy(database_url) as relay:
            fault = relay.inject("cut", moment, nth=nth)
            run = sync(trips, "--retry-pause", "1ms", url=relay.url, code=None)
        outcomes.add(run.code)
        if run.code == 0:
            assert catalog.partition_names() == TWO
            sync(trips, command="verify")
            sync(trips, command="drop")
        else:
            assert "Nothing was changed" in run.err
            assert catalog.names() == []
        if nth > len(relay.calls) and not fault.reached.is_set():
            break
    assert outcomes == {0, 1}
    assert orphans(database_url) == old_orphans


@pytest.mark.parametrize(("moment", "commits"), [("before", 2), ("after", 1)])
@pytest.mark.parametrize("action", ["cut", "drop"])
def test_an_unanswered_commit_is_read_again_and_not_resent(
    sync, trips, catalog, relay, action, moment, commits
):
    fault = relay.inject(action, moment, method="COMMIT")
    sync(trips, "--call-timeout", "2s", url=relay.url)
    assert fault.reached.is_set()
    assert relay.calls.count("COMMIT") == commits
    assert catalog.partition_names() == TWO


def test_gives_up_on_a_server_that_stops_answering(sync, trips, catalog, relay):
    relay.inject("drop", "after", method="LOAD")
    assert "no answer came" in sync(trips, "--call-timeout", "2s", url=relay.url, code=1).err
    assert catalog.names() == []


def test_gives_up_on_a_connection_that_is_never_answered(sync, trips, relay):
    relay.inject("drop", "before", method="connect")
    run = sync(trips, "--connect-timeout", "1s", "--retries", "0", url=relay.url, code=1)
    assert ("no answer came" if is_mysql(relay.url) else "timeout expired") in run.err


def test_a_second_run_sends_no_write(sync, trips, relay):
    sync(trips)
    sync(trips, url=relay.url)
    assert (relay.calls.count("BEGIN"), relay.calls.count("COMMIT")) == (2, 0)


@pytest.mark.parametrize(("flags", "batches"), [((), 1), (("--batch-sync-num", "1000"), 2)])
def test_a_batch_holds_more_than_a_thousand_unless_told(sync, trips, relay, flags, batches):
    sync(trips)
    trips.commit(f"city=c{number}" for number in range(1100))
    sync(trips, *flags, url=relay.url)
    assert relay.calls.count("LOAD") == 6 * batches  # A partition has rows in six tables.


def add_partition(metastore, database, table, value):
    partition = metastore.get_partition(database, table, ["oslo"])
    partition.values, partition.sd.location = [value], f"{partition.sd.location}_{value}"
    metastore.add_partition(partition)


def test_an_open_transaction_holds_up_only_other_syncs_of_its_table(
    sync, trips, catalog, metastore, database, relay
):
    sync(trips)
    trips.commit(["city=rome"])
    fault = relay.inject("stall", "before", method="COMMIT")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(sync, trips, url=relay.url)
        assert fault.reached.wait(60)
        try:
            assert "Another sync" in sync(trips, "--call-timeout", "1s", code=1).err
            sync(trips, "--table", "other")
            add_partition(metastore, database, "trips", "bonn")
            metastore.drop_partition(database, "trips", ["lima"], deleteData=False)
            assert catalog.partition_names() == ["city=bonn", "city=oslo"]
        finally:
            fault.release()
        first.result()
    assert catalog.partition_names() == ["city=bonn", "city=oslo", "city=rome"]


def test_plans_again_if_the_metastore_adds_the_same_partition(
    sync, trips, catalog, metastore, database, relay, database_url
):
    sync(trips)
    old_orphans = orphans(database_url)
    trips.commit(["city=rome"])
    relay.inject(
        "watch",
        "before",
        method="LOAD",
        callback=lambda: add_partition(metastore, database, "trips", "rome"),
    )
    sync(trips, url=relay.url)
    assert catalog.partitions()[-1].sd.location == f"file:{trips.path}/city=rome"
    assert orphans(database_url) == old_orphans


def test_rival_first_syncs_both_succeed(sync, trips, scratch_url):
    with ThreadPoolExecutor() as pool:
        for run in [pool.submit(sync, trips, url=scratch_url) for _ in range(4)]:
            run.result()
    assert sql(scratch_url, 'SELECT count(*) FROM "SDS"') == ["3"]


@pytest.mark.parametrize("empty_url", ["LATIN1"], indirect=True)
def test_a_value_that_the_encoding_lacks_holds_back_only_itself(sync, trips, scratch_url):
    sync(trips, url=scratch_url)
    trips.commit(["city=北京", "city=malmö"])
    assert '1 partition: "city=北京"' in sync(trips, url=scratch_url, code=1).errors[0]
    names = sql(
        scratch_url + ("" if is_mysql(scratch_url) else "?client_encoding=UTF8"),
        'SELECT "PART_NAME" FROM "PARTITIONS"',
    )
    assert sorted(names) == ["city=lima", "city=malmö", "city=oslo"]
