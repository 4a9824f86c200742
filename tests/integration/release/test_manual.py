"""Holds the manual to the program."""

import json
import re
import shutil
import signal
import subprocess
import sys
import urllib.request
import zipfile

import pytest

from support import hudi
from support.program import clean_environment
from support.service import eventually
from support.stack import derby
from support.stack.client import metastore_client
from support.stack.install import cache_folder

# These run the tests, or have tests of their own: below, and in test_packages.py.
RUN_ELSEWHERE = re.compile(r"\./dev (bench|build|demo|lint|package|test)( --full)?")
DEMO_OPENING = "# A Hudi table with two partitions"
# What cmake/Install.cmake puts in share/doc/metasync.
INSTALLED = ("CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "README.md", "conf", "docs")


def blocks_of(page):
    """The language and text of each block of shell commands."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    assert all(language for language, _ in blocks), "a block with no language would not be run"
    return [block for block in blocks if block[0] in ("sh", "bash", "console")]


def commands_of(page):
    """Each command, with the output that the page shows for it or None."""
    for language, text in blocks_of(page):
        text = text.replace("\\\n", "")
        if language != "console":
            yield from ((line.partition(" # ")[0].strip(), None) for line in text.splitlines())
        elif not text.startswith(DEMO_OPENING):
            yield from re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE)


class Reader:
    """Runs a page's commands in turn. What one exports, the next has."""

    def __init__(self, folder, home):
        self.folder = folder
        self.exports = home / "exports"
        self.env = clean_environment() | {"HOME": str(home), "METASYNC_CACHE": str(cache_folder())}

    def follow(self, page):
        for command, shown in commands_of(page):
            if command.startswith("metasync serve"):
                self.serve(command)
            elif not RUN_ELSEWHERE.fullmatch(command):
                assert shown in (None, output := self.run(command)), f"{command}\n{output}"

    def run(self, command):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", f'{command}\nenv -0 > "$0"', self.exports],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        self.env = dict(pair.split("=", 1) for pair in self.exports.read_text().split("\0")[:-1])
        return done.stdout

    def serve(self, command):
        """On a free port, until its table is current."""
        env = self.env | {"METASYNC_LISTEN": "127.0.0.1:0"}
        words = ["bash", "-c", f"exec {command}"]
        with subprocess.Popen(words, cwd=self.folder, env=env, stdout=subprocess.PIPE) as process:
            try:
                url = process.stdout.readline().decode().split()[-1]

                def statuses():
                    with urllib.request.urlopen(f"{url}/v1/tables") as reply:
                        return [table["status"] for table in json.load(reply)["tables"]]

                eventually(lambda: statuses() == ["current"])
            finally:
                process.send_signal(signal.SIGINT)
        assert process.returncode == 0


@pytest.fixture
def reader(checkout, build, tmp_path):
    """In a copy of the checkout, so that its stack and its files are its own."""
    derby.jars()  # Installed with the real home folder's settings.
    folder = tmp_path / "clone"
    shutil.copytree(checkout, folder, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
    (folder / "build").symlink_to(build)
    (tmp_path / "home").mkdir()
    reader = Reader(folder, tmp_path / "home")
    yield reader
    reader.run("./dev stack down")


def test_the_quick_start_works_as_written(reader, checkout):
    commands = [command for command, _ in commands_of(checkout / "docs/quick-start.md")]
    assert sum(command.startswith("metasync ") for command in commands) > 8
    reader.follow(checkout / "docs/quick-start.md")
    assert not (reader.folder / "sample-lake").exists()


def test_the_readme_works_as_written(reader, checkout, tmp_path):
    reader.run(f"./dev sample {tmp_path}/lake/sales/trips")
    uri = json.loads(reader.run("./dev stack up --derby"))["metastore_uri"]
    reader.run(f"export LAKE={tmp_path}/lake METASTORE={uri} PATH=~/.local/bin:$PATH")
    reader.follow(checkout / "README.md")
    with metastore_client(uri) as client:
        assert client.get_partition_names("sales", "trips", -1) == ["city=lima", "city=oslo"]


def test_the_readme_shows_what_the_demo_prints(checkout, build):
    (shown,) = (t for _, t in blocks_of(checkout / "README.md") if t.startswith(DEMO_OPENING))
    printed = subprocess.check_output([checkout / "dev", "demo"], text=True)
    assert re.sub(r":\d{4,5}\b", "", printed) == re.sub(r":\d{4,5}\b", "", shown)


def test_a_sample_is_never_written_over_another_table(checkout, trips):
    before = sorted(trips.path.rglob("*"))
    command = [sys.executable, checkout / "tools/sample.py", trips.path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, sorted(trips.path.rglob("*"))) == (2, before)
    assert "Name a new folder" in done.stderr


def rows_of(text):
    """The cells of each row of the tables, less their headings."""
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]
    return [row for row in rows if row and "`" in "".join(row[:2])]


def test_each_quoted_message_is_in_the_source(checkout):
    folders = ("common", "metastore-clients", "sync", "timeline-reader")
    source = "".join(f.read_text() for name in folders for f in (checkout / name).rglob("*.cc"))
    literals = "\n".join(re.findall(r'"(.*)"', re.sub(r'"\s*\n\s*"', "", source)))
    literals = re.sub(r"\{[^{}]*\}", "…", literals)
    rows = rows_of((checkout / "docs/troubleshooting.md").read_text())
    quotes = [quote for row in rows for quote in re.findall(r"`(.*?)`", row[0])]
    assert len(quotes) > 40
    assert [quote for quote in quotes if quote not in literals] == []


def prose_of(page):
    """The text outside its blocks of code."""
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page).lower(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def fault_of(link, page, installed):
    file, _, anchor = link.partition("#")
    target = (page.parent / file).resolve() if file else page
    if not target.exists():
        return "does not exist"
    if not any(target.is_relative_to(path) for path in installed):
        return "is not installed"
    if anchor and (target.suffix != ".md" or anchor not in anchors_of(target)):
        return "has no such heading"
    return None


def test_every_link_leads_to_what_is_installed(checkout):
    installed = [(checkout / name).resolve() for name in INSTALLED]
    pages = [path for path in installed if path.suffix == ".md"]
    pages += sorted((checkout / "docs").rglob("*.md"))
    links = [(page, link) for page in pages for link in re.findall(r"\]\((.*?)\)", prose_of(page))]
    assert len(links) > 100
    faults = [
        f"{page.relative_to(checkout)}: {link} {fault}"
        for page, link in links
        if not link.startswith("https://") and (fault := fault_of(link, page, installed))
    ]
    assert faults == []


@pytest.fixture(scope="module")
def moving(checkout):
    """The rows of flag, keys, status and reason."""
    page = (checkout / "docs/moving-from-hivesynctool.md").read_text()
    return rows_of(page.partition("## Flags and keys")[2])


def test_hudis_settings_are_listed_as_the_program_treats_them(moving, metasync):
    sections = metasync("help", "settings").out.split("\n## ")
    ours = "".join(s for s in sections if not s.startswith(("AWS Glue", "DataHub")))
    flags, wanted = {}, {}
    for spellings, keys, meaning in rows_of(ours):
        if keys := "<br>".join(re.findall(r"`hoodie\..*?`", keys)):
            status, reason = re.match(r"(?:(Ignored|Refused)\. )?(.*)", meaning).groups("supported")
            wanted[keys] = [status.lower(), reason.partition(" Default: ")[0]]
            flags[keys] = re.match(r"`[\w-]+", spellings)[0] + "`"
    assert {keys: rest for _, keys, *rest in moving} == wanted
    assert [flag for flag, keys, *_ in moving if flag not in ("", flags[keys])] == []


@pytest.mark.full
def test_every_flag_and_key_of_hudis_is_listed(moving, tmp_path):
    flags, keys = set(), set()
    for version in ("0.15.0", "1.1.1", "1.2.0", "1.2.1"):
        java = hudi.java_for(tmp_path / version, version, None)
        tool = [*java, "org.apache.hudi.hive.HiveSyncTool", "-h"]
        done = subprocess.run(tool, env=hudi.environment(), capture_output=True, check=False)
        flags |= set(re.findall(r"^ +(?:\* )?(--[\w-]+)(?:, -h)?$", done.stdout.decode(), re.M))
        with zipfile.ZipFile(hudi.bundle(version)) as jar:
            for name in filter(re.compile(r".*/(\w*Hive|Hoodie)SyncConfig").match, jar.namelist()):
                keys |= set(re.findall(r"hoodie\.[\w.]+\w", jar.read(name).decode("latin-1")))
    listed = {flag.strip("`") for flag, *_ in moving if flag}
    assert flags - {"--help"} == listed - {"--replicated-timestamp"}
    assert len(keys) > 40
    assert keys - {key for row in moving for key in re.findall(r"`(.*?)`", row[1])} == set()
