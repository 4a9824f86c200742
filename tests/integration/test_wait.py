"""What a pipeline or a CI job asks: is the commit there, and would a sync change anything?"""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.damage import disown
from support.lake.writer import TableWriter
from support.service import eventually

ONCE = ["--timeout", "0"]


def test_waits_until_the_newest_commit_is_synced(on_trips, trips, proxy):
    assert "is not in the catalog" in on_trips("wait", *ONCE, code=1).errors[0]
    on_trips("sync")
    commit = trips.commit(["city=rome"])
    assert "1 commit behind" in on_trips("wait", "--timeout", "300ms", code=1).errors[0]
    proxy.calls.clear()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(on_trips, "wait", "--json")
        eventually(lambda: proxy.calls.count("get_table_req") > 2)
        assert (waiting.done(), proxy.writes) == (False, [])
        on_trips("sync")
        (table,) = waiting.result().json["tables"]
    assert (table["status"], table["commit"]) == ("synced", commit)


def test_a_given_commit_needs_no_later_one(on_trips, trips):
    archived = trips.commit(["city=rome"])
    synced = trips.commit(["city=rome"])
    assert archived in trips.archive()
    on_trips("sync")
    later, pending = trips.commit(["city=turin"]), trips.begin(["city=quito"])
    for commit in (archived, synced):
        assert f"{commit} is in the catalog" in on_trips("wait", "--commit", commit, *ONCE).out
    assert "behind" in on_trips("wait", "--commit", later, *ONCE, code=1).errors[0]
    assert "no completed commit" in on_trips("wait", "--commit", pending, *ONCE, code=1).errors[0]


def test_a_late_finisher_is_not_hidden_by_the_watermark(on_trips, trips, proxy):
    late = trips.begin(["city=rome"])
    trips.commit(["city=oslo"])
    on_trips("sync")
    trips.finish(late)
    asks = [["--commit", late, *ONCE], ONCE]
    for words in asks:
        on_trips("wait", *words, code=1)
    stall = proxy.inject("stall", "before", method="add_partitions_req")
    with ThreadPoolExecutor(1) as pool:
        syncing = pool.submit(on_trips, "sync")
        assert stall.reached.wait(60)
        try:
            for words in asks:
                on_trips("wait", *words, code=1)
        finally:
            stall.release()
        syncing.result()
    for words in asks:
        on_trips("wait", *words)


def test_a_commit_whose_partition_is_refused_has_not_arrived(on_trips, trips):
    on_trips("sync")
    trips.commit(["city=a/b/c"])
    on_trips("sync", "--partition-pattern", "city=([^/]*)", code=1)
    assert "1 commit behind" in on_trips("wait", *ONCE, code=1).errors[0]


def test_a_conditional_sync_need_not_move_the_watermark(on_trips, trips):
    on_trips("sync", "--conditional-sync")
    trips.commit(["city=oslo"])
    on_trips("wait", "--conditional-sync", *ONCE)
    trips.commit(["city=rome"])
    on_trips("wait", "--conditional-sync", *ONCE, code=1)


def test_finds_a_table_by_its_name(on_trips, metasync, proxy, database):
    on_trips("sync")
    words = ["--from-catalog", "--metastore-uris", proxy.uri, "--table", f"{database}.trips"]
    assert "is in the catalog" in metasync("wait", *words, *ONCE).out


def test_bad_input_and_a_dead_catalog(on_trips, metasync, trips, closed_uri):
    for words in (["--commit", "latest"], ["--commit", ""], ["--timeout", "soon"]):
        assert words[0][2:] in on_trips("wait", *words, code=2).errors[0]
    run = metasync(
        "wait",
        "--base-path",
        trips.path,
        "--metastore-uris",
        closed_uri,
        "--timeout",
        "200ms",
        code=1,
    )
    assert "Gave up" in run.errors[0]


def test_plan_tells_changes_and_refusals_from_lag(on_trips, trips, catalog):
    on_trips("plan", "--exit-code", code=3)
    on_trips("sync")
    on_trips("plan", "--exit-code", code=0)
    trips.commit(["city=oslo"])
    assert (
        "last_commit_time_sync" in on_trips("plan", "--exit-code", "--touch-partitions", code=0).out
    )
    trips.commit(["city=rome"])
    on_trips("plan", "--exit-code", code=3)
    on_trips("plan", code=0)
    trips.copy_to(trips.path.with_name("moved"))
    on_trips("plan", "--exit-code", code=1)


@pytest.mark.parametrize("version", [6, 9])
def test_another_tools_watermark_hides_no_late_finisher(
    metasync, target, catalog, tmp_path, version
):
    with TableWriter(tmp_path / "t", version=version, partition_fields=["city"]) as table:
        flags = ["--base-path", table.path, *target]
        late = table.begin(["city=rome"])
        table.commit(["city=oslo"])
        metasync("sync", *flags)
        disown(catalog)
        metasync("wait", *flags, *ONCE)
        table.finish(late)
        metasync("wait", *flags, *ONCE, "--commit", late, code=1)


def test_the_watermark_of_a_replaced_table_proves_nothing(on_trips, trips):
    trips.commit(["city=oslo"])
    on_trips("sync")
    shutil.rmtree(trips.path)
    with TableWriter(trips.path, partition_fields=["city"]) as anew:
        anew.commit(["city=rome"])
    on_trips("wait", *ONCE, code=1)


def test_a_commit_whose_columns_are_refused_has_not_arrived(on_trips, trips):
    on_trips("sync")
    trips.set_schema([("id", "string"), ("ts", "boolean"), ("fare", "double"), ("city", "string")])
    trips.commit(["city=rome"])
    on_trips("sync", code=1)
    assert "change of columns" in on_trips("wait", *ONCE, code=1).errors[0]
    assert on_trips("status", "--json").json["tables"][0]["commits_behind"] == 1


def test_waits_for_the_first_entry_of_a_table_known_by_name(on_trips, metasync, target, proxy):
    words = ["wait", "--from-catalog", *target, "--table", "trips"]
    assert "Gave up" in metasync(*words, *ONCE, code=1).errors[0]
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(metasync, *words)
        eventually(lambda: proxy.calls.count("get_all_tables") > 2)
        on_trips("sync")
        assert "is in the catalog" in waiting.result().out
