"""metasync doctor."""


def findings(run):
    return [(c["check"], c["status"]) for c in run.json["checks"] if c["status"] != "warning"]


def test_all_is_well(on_trips, proxy, database):
    run = on_trips("doctor", "--json")
    assert findings(run) == [("catalog", "ok"), ("storage", "ok"), ("entry", "ok")]
    assert run.json["checks"][-1]["message"] == f"{database}.trips would be created by a sync."
    assert proxy.writes == []
    assert "COPY_ON_WRITE table of version 9, with 4 columns" in on_trips("doctor").out


def test_the_catalog_alone(metasync, metastore_uri):
    run = metasync("doctor", "--metastore-uris", metastore_uri, "--json")
    assert findings(run) == [("catalog", "ok")]


def test_one_failure_hides_no_other(metasync, closed_uri, tmp_path):
    flags = ["--base-path", tmp_path, "--metastore-uris", closed_uri, "--retries", "0"]
    run = metasync("doctor", *flags, "--json", code=1)
    assert findings(run) == [("catalog", "failed"), ("storage", "failed")]
    assert "not a Hudi table" in run.json["checks"][1]["message"]


def test_a_refusal_is_found_before_a_sync_meets_it(on_trips, trips, tmp_path):
    on_trips("sync")
    trips.copy_to(tmp_path / "moved")
    assert "--allow-move" in on_trips("doctor", code=1).out


def test_no_catalog_is_a_mistake_in_the_settings(metasync, trips):
    assert "--metastore-uris" in metasync("doctor", "--base-path", trips.path, code=2).out
