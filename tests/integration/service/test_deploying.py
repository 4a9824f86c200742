"""The files in conf/, judged by the programs that read them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from support.kubernetes import api_server
from support.program import clean_environment
from support.stack.install import installed, run

CONF = Path(__file__).parents[3] / "conf"
ALERTS = CONF / "prometheus" / "alerts.yaml"


def manifests():
    files = sorted(CONF.glob("kubernetes/*.yaml"))
    return [manifest for file in files for manifest in yaml.safe_load_all(file.read_text())]


def test_the_configs_load(metasync, add_table, lake, tmp_path):
    add_table("sales/trips")
    for text in [(CONF / "service.yaml").read_text(), manifests()[0]["data"]["config.yaml"]]:
        (tmp_path / "config.yaml").write_text(text.replace("root: /lake", f"root: {lake}"))
        found = metasync("discover", "--config", tmp_path / "config.yaml", "--json")
        assert [(t["database"], t["table"]) for t in found.json["tables"]] == [("sales", "trips")]
        assert found.err == ""


def test_the_example_runs_its_job_only_after_the_commit(metasync, on_trips, trips, proxy, database):
    on_trips("sync")
    variables = clean_environment() | {"METASYNC_METASTORE_URIS": proxy.uri, "WAIT_TIMEOUT": "0"}
    variables["PATH"] = f"{metasync.path.parent}:{variables['PATH']}"

    def run_job():
        command = [CONF / "wait-then-read.sh", f"{database}.trips", "echo", "ran"]
        done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
        return done.returncode, "ran" in done.stdout.split()

    assert run_job() == (0, True)
    trips.commit(["city=rome"])
    assert run_job() == (1, False)


def test_the_example_for_adopting_loads(metasync, proxy):
    run = metasync(
        "plan",
        "--config",
        CONF / "adopt.yaml",
        "--metastore-uris",
        proxy.uri,
        "--database",
        "default",
    )
    assert "No table was found" in run.err


def test_the_runbook_covers_every_alert():
    alerts = re.findall(r"alert: (\w+)", ALERTS.read_text())
    assert (
        re.findall(r"^\| `(Metasync\w+)`", (CONF.parent / "docs/runbook.md").read_text(), re.M)
        == alerts
    )


def test_the_command_lines_parse(metasync):
    text = "".join(file.read_text() for file in CONF.rglob("*") if file.is_file())
    lines = [line.split() for line in re.findall(r"bin/metasync (s[^>\n]*)", text)]
    lines += [yaml.safe_load(words) for words in re.findall(r"args: (.*)", text)]
    assert len(lines) == 6
    for words in lines:
        assert "Can't read the config file" in metasync(*words, code=2).errors[0]


@pytest.mark.full
def test_kubernetes_accepts_the_manifests():
    with api_server() as api:
        assert [api.create(manifest) for manifest in manifests()] == [(201, "")] * 5
        misspelt = manifests()[1] | {"metadata": {"name": "other"}}
        misspelt["spec"]["concurrency"] = "Forbid"
        assert api.create(misspelt)[0] == 400


@pytest.fixture
def promtool():
    """conda-forge's Prometheus lacks it. Unpacking Debian's takes no root."""

    def unpack(folder):
        folder.mkdir()
        run("apt-get", "download", "prometheus", cwd=folder)
        run("dpkg-deb", "--extract", *folder.glob("*.deb"), folder)

    if not shutil.which("promtool") and not shutil.which("apt-get"):
        pytest.skip("promtool is not on the PATH")
    return shutil.which("promtool") or installed("promtool", unpack) / "usr" / "bin" / "promtool"


@pytest.mark.full
def test_promtool_accepts_the_metrics_and_the_rules(serve, add_table, promtool, tmp_path):
    table = add_table("trips")
    add_table("odd", name='a"b\\\\c{北}')
    with serve() as service:
        service.wait_for("trips", status="current")
        service.wait_for("odd", status="failed")
        service.announce(table.path)
        assert service.metric('metasync_partitions_changed_total{change="added"}') == 1
        assert service.metric('metasync_catalog_call_duration_seconds_count{call="create_t') == 1
        metrics = service.get("/metrics").text
    subprocess.run([promtool, "check", "metrics"], input=metrics.encode(), check=True)
    subprocess.run([promtool, "check", "rules", ALERTS], check=True)
    families = set(re.findall(r"^# TYPE (\w+)", metrics, re.MULTILINE))
    dashboard = (CONF / "grafana" / "dashboard.json").read_text()
    queries = [
        t["expr"].replace("$__rate_interval", "1m")
        for p in json.loads(dashboard)["panels"]
        for t in p["targets"]
    ]
    rules = [{"record": f"panel_{at}", "expr": query} for at, query in enumerate(queries)]
    (tmp_path / "panels.yaml").write_text(
        yaml.safe_dump({"groups": [{"name": "a", "rules": rules}]})
    )
    subprocess.run([promtool, "check", "rules", tmp_path / "panels.yaml"], check=True)
    used = re.findall(r"metasync_\w+", ALERTS.read_text() + dashboard)
    assert {name.removesuffix("_bucket") for name in used} <= families
    manual = (CONF.parent / "docs" / "service.md").read_text()
    assert set(re.findall(r"`(metasync_\w+)`", manual)) == families
