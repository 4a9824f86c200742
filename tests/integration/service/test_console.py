"""The console, in a real browser. Each test leaves screenshots in its temporary folder."""

import re
import shutil
import signal
from urllib.parse import parse_qs, urlsplit

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from support.audit import audit_lines
from support.browser import start_browser
from support.console import Console
from support.damage import add_stray_copy, repoint
from support.lake.writer import TableWriter
from support.service import Service, eventually
from support.stack import DEFAULT_HIVE, Stack

HTML = "<img src=x onerror=alert(1)>"
STATUS = "#detail dl .badge"


@pytest.fixture(scope="module")
def browser_log(tmp_path_factory):
    return tmp_path_factory.mktemp("browser") / "browser.log"


@pytest.fixture(scope="module")
def browser(browser_log):
    with start_browser(browser_log) as driver:
        yield driver


@pytest.fixture
def console(browser, browser_log, tmp_path):
    made = Console(browser, tmp_path)
    made.resize(1280, 900)
    yield made
    browser.get("about:blank")
    log = browser_log.read_text().splitlines()
    assert [line for line in log if "JavaScript error" in line and "127.0.0.1" in line] == []


def visit(console, service, folder=None):
    query = f"?table={service.tables()[folder]['id']}" if folder else ""
    console.browser.get(f"{service.url}/{query}")


def in_url(console):
    return parse_qs(urlsplit(console.browser.current_url).query)


def test_asks_for_the_token_and_shows_a_table_in_plain_words(serve, add_table, console):
    trips = add_table("trips", real_time=True)
    add_table("odd", name=HTML)
    with serve("--token", "open-sesame", "--watch", "true", token="open-sesame") as service:
        service.wait_for("odd", status="failed")
        service.wait_for("trips", status="current")
        service.wait_for("trips", last_synced=trips.commit(["city=oslo"]))
        trips.begin(["city=<img>"])

        visit(console, service)
        console.expect("#login", "token")
        field = console.browser.find_element(By.ID, "token")
        field.send_keys("wrong", Keys.ENTER)
        console.expect("#problems", "That is not the token.")
        field.clear()
        field.send_keys("open-sesame", Keys.ENTER)
        console.expect("#verdict", "1 table failing")
        console.expect("#tables li:first-child", HTML)
        console.click("<img")
        console.expect("#detail h2", HTML)

        console.click(".trips")
        text = console.expect(
            "#detail",
            "after a change on disk",
            "1 partition added",
            "CREATE city=<img>/",
            "Nothing to do.",
        )
        assert not re.search(r"inotify|\b\d{17}\b(?!\.)", text.partition("CREATE")[0])
        times = console.browser.find_elements(By.CSS_SELECTOR, "#detail time")
        assert len(times) > 4
        for shown in times:
            assert re.fullmatch(r"just now|\d+ (second|minute)s? ago", shown.text)
            assert re.search(r"\d:\d\d:\d\d.*[A-Z]{3}", shown.get_attribute("title"))
        eventually(lambda: console.browser.find_elements(By.CSS_SELECTOR, "#charts rect"))
        console.screenshot("desktop")

        assert console.browser.find_elements(By.TAG_NAME, "img") == []
        fetched = console.run("return performance.getEntries().map((e) => e.name)")
        assert {name.startswith(service.url) for name in fetched if "://" in name} == {True}


def test_syncs_pauses_and_resumes(serve, add_table, console, catalog, tmp_path):
    table = add_table("trips")
    with serve("--audit-log", tmp_path / "audit") as service:
        service.wait_for("trips", status="current")
        table.commit(["city=oslo"])
        visit(console, service, "trips")
        console.expect("#detail .sides", "partition city=oslo")
        console.click("Sync now")
        console.expect("#detail", "Nothing to do.", "on request")

        console.click("Pause")
        console.expect("#tables", "paused")
        table.commit(["city=rome"])
        service.announce(table.path)
        console.expect("#tables", "behind", "paused")
        assert len(catalog.partitions()) == 2
        console.press(Keys.ENTER)  # The button has become Resume.
        console.expect(STATUS, "current")
        assert len(catalog.partitions()) == 3
    assert [line["action"] for line in audit_lines(tmp_path / "audit", "requested")] == [
        "sync",
        "pause",
        "resume",
    ]


def test_shows_both_sides_of_drift_and_mends_it_after_a_restart(serve, add_table, console, catalog):
    add_table("trips")
    sides = ["In the catalog", "./city=lima-elsewhere", "In the lake"]
    with serve("--repair", "false") as service:
        service.wait_for("trips", status="current")
        repoint(catalog)
        visit(console, service, "trips")
        console.click("Compare in full")
        text = console.expect("#detail", *sides, "1 partition different in the catalog")
        assert "updated" not in text.partition("Recent runs")[2].partition("Sync")[0]
    with serve("--repair", "false") as service:
        service.wait_for("trips", status="drift")
        visit(console, service, "trips")
        console.expect("#verdict", "1 table with drift")
        assert re.search(r"Compared in full\s+(just now|.* ago)", console.expect("#detail", *sides))
        console.screenshot("drift")
        console.click("Mend the drift")
        console.expect(STATUS, "current")
        assert catalog.partitions()[0].sd.location.endswith("/city=lima")


def test_an_entry_that_is_dropped_and_comparisons_that_fail(serve, add_table, console, catalog):
    add_table("trips")
    fares = add_table("fares")
    with serve() as service:
        service.wait_until_current(2)
        catalog.client.drop_table(catalog.database, "trips", deleteData=False)
        visit(console, service, "trips")
        console.expect(STATUS, "dropped")

        add_stray_copy(fares.path)
        console.click(".fares")
        console.expect("#detail h2", "fares")
        console.click("Compare in full")
        console.expect(STATUS, "failed")
        console.expect("#detail .problem strong", "backup")
        console.expect("#detail .remedy", "--")
        console.screenshot("failed")


def test_a_restart_keeps_the_lag_and_a_long_error_begins_with_its_cause(serve, add_table, console):
    table = add_table("/".join(["a-folder-with-a-very-long-name" * 3] * 3) + "/trips")
    with serve() as service:
        service.wait_for("trips", status="current")
    table.instant_file(table.commit(["city=oslo"])).write_text("damaged")
    with serve() as service:
        cause = service.wait_for("trips", status="failed")["cause"]
        visit(console, service)
        console.expect("#tables li", "years behind", cause)
        assert "a-folder" not in cause


@pytest.mark.parametrize("kind", ["move", "mass drop", "recreate"])
def test_approves_a_withheld_change(
    serve, metasync, target, add_table, console, catalog, tmp_path, kind
):
    table = add_table("trips")
    metasync("sync", "--base-path", table.path, *target)
    if kind == "move":
        old = table.path
        table.copy_to(old.with_name("moved"))
        shutil.rmtree(old)
    elif kind == "mass drop":
        shutil.rmtree(table.path / "city=lima")
        metasync("sync", "--full", "--base-path", table.path, *target, code=1)
    else:
        shutil.rmtree(table.path)
        with TableWriter(table.path, partition_fields=["day"]) as anew:
            anew.commit(["day=1"])
    words = {"move": "another folder", "mass drop": "drop partitions", "recreate": "anew"}[kind]
    with serve() as service:
        service.wait_for(table.path.name, status="failed")
        visit(console, service, table.path.name)
        console.expect("#detail", "withholds this plan", words)
        console.screenshot("approval")
        console.click("Approve this plan")
        console.browser.switch_to.alert.dismiss()
        assert "asked to approve" not in service.log
        console.click("Approve this plan")
        console.browser.switch_to.alert.accept()
        console.expect(STATUS, "current")
    metasync("verify", "--base-path", table.path, *target)


def test_every_row_is_reached_and_opens_in_view(
    serve, metasync, add_table, lake, console, postgres_url, database
):
    first = add_table("t000")
    for number in range(1, 230):
        shutil.copytree(first.path, lake / f"t{number:03}")
    names = ["--table", "customer_payment_events_{folder}"]
    metasync("sync", "--root", lake, "--jdbc-url", postgres_url, "--database", database, *names)
    with serve(*names) as service:
        service.wait_until_current(230)
        visit(console, service)
        console.click("Last", "pages")
        console.expect("#pages", "201 to 230 of 230")
        for width, name in [(1280, "desktop"), (900, "tablet"), (390, "phone")]:
            console.resize(width, 800)
            console.click("t229")
            console.expect("#detail", "t229", "Status", "Lag")
            assert console.is_in_view("#detail h2")
            assert console.is_in_view("#detail dl")
            assert console.run("return document.documentElement.scrollWidth <= innerWidth")
            console.screenshot(f"{name}-table")
            console.click("Close")
            eventually(lambda: console.is_in_view("#tables li:last-child"))
            name_box = console.browser.find_element(By.CSS_SELECTOR, "#tables .name").size
            assert name_box["width"] > 200
            assert name_box["height"] < 45
            console.screenshot(f"{name}-list")

        console.resize(1280, 900)
        console.press("/", "events_t11")
        console.click("current", "totals")
        console.expect("#pages", "1 to 10 of 10")
        console.click("t117")
        identity = service.tables()["t117"]["id"]
        assert in_url(console) == {"q": ["events_t11"], "status": ["current"], "table": [identity]}
        console.browser.refresh()
        console.expect("#detail h2", "t117")
        console.expect("#pages", "1 to 10 of 10")
        console.browser.back()
        eventually(lambda: not console.text("#detail"))


def test_the_keyboard_keeps_its_place_while_rows_move(serve, add_table, console):
    add_table("a")
    last = add_table("b")
    with serve() as service:
        service.wait_until_current(2)
        visit(console, service)
        console.expect("#tables", ".b")
        console.press("/", Keys.TAB)
        last.instant_file(last.commit(["city=oslo"])).write_text("damaged")
        service.announce(last.path)
        console.expect("#tables li:first-child", ".b", "failed")
        console.press(Keys.ENTER)
        console.expect("#detail h2", ".a")
        console.press(Keys.ESCAPE)
        eventually(lambda: not console.text("#detail"))
        assert ".a" in console.browser.switch_to.active_element.text


def test_says_when_it_is_out_of_date_or_a_link_is_dead(serve, add_table, console):
    add_table("trips")
    add_table("fares")
    with serve() as service:
        service.wait_until_current(2)
        console.browser.get(f"{service.url}/?table=0123456789ab&status=nonsense&page=x")
        console.expect("#detail", "No such table")
        assert "undefined" not in console.expect("body", "2 of 2 tables current")
        console.click(".trips")
        console.expect("#detail h2", "trips")

        service.process.send_signal(signal.SIGSTOP)
        console.expect("#problems", "Out of date since")
        console.expect("#catalogs", "unknown")
        console.screenshot("out-of-date")
        service.process.send_signal(signal.SIGCONT)
        eventually(lambda: not console.text("#problems"))
    console.click(".fares")
    assert "trips" not in console.expect("#detail", "The service does not answer")


def test_shows_a_catalog_that_stops_on_an_idle_lake_and_comes_back(
    metasync, add_table, lake, console
):
    add_table("trips")
    with (
        Stack(DEFAULT_HIVE, hiveserver2=None) as stack,
        Service(
            metasync.path,
            "--root",
            lake,
            "--metastore-uris",
            stack.metastore_uri,
            "--ddl-grace",
            "0",
        ) as service,
    ):
        service.wait_until_current(1)
        visit(console, service, "trips")
        console.expect("#detail", "Nothing to do.")
        stack.metastore.stop()
        console.expect("#catalogs", "down")
        console.expect("#detail", "The catalog does not answer")
        assert service.metric("metasync_catalog_up") == 0
        stack.metastore.start()
        console.expect("#catalogs", "up")
        console.expect("#detail", "Nothing to do.")
        assert console.text("#problems") == ""


def test_follows_a_dark_theme(serve, add_table, tmp_path):
    add_table("trips")
    with serve() as service, start_browser(tmp_path / "browser.log", dark=True) as browser:
        console = Console(browser, tmp_path)
        service.wait_until_current(1)
        visit(console, service, "trips")
        console.expect("#detail", "Nothing to do.")
        console.screenshot("dark")
        colours = console.run(
            "const s = getComputedStyle(document.body); return [s.backgroundColor, s.color]"
        )
    page, ink = (sum(map(int, re.findall(r"\d+", colour))) for colour in colours)
    assert page < 150 < 600 < ink
