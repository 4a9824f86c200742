"""`cmake --install`, and the CMake package."""

import os
import subprocess

import pytest

from bundle import detached
from conda_environment import PackagingError
from support.program import Program
from support.stack.install import run


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    """Staged, installed over itself, and then moved, to a name with a space."""
    stage = tmp_path_factory.mktemp("stage")
    for _ in range(2):
        run("env", f"DESTDIR={stage}", "cmake", "--install", build, "--prefix", "/opt/metasync")
    return (stage / "opt" / "metasync").rename(stage / "moved here")


def names_in(folder, pattern="**/*"):
    return {file.relative_to(folder) for file in folder.glob(pattern)}


def test_installs_every_part(prefix, checkout, build, metasync):
    modules = names_in(prefix / "lib" / "metasync", "*.so")
    assert modules == names_in(build / "lib" / "metasync", "*.so")
    assert {
        "arrow",
        "aws",
        "http_stores",
        "kafka",
        "kerberos",
        "mysql",
        "postgres",
        "stores",
        "webhook",
    } <= {file.stem for file in modules}
    for topic, file in {
        "man": "man/man1/metasync.1",
        "bash": "bash-completion/completions/metasync",
        "zsh": "zsh/site-functions/_metasync",
    }.items():
        assert (prefix / "share" / file).read_text() == metasync("help", topic).out
    for folder in ("conf", "docs"):
        assert names_in(prefix / "share/doc/metasync" / folder) == names_in(checkout / folder)
    headers = [names_in(folder) for folder in checkout.glob("*/include")]
    assert names_in(prefix / "include") == set().union(*headers)


def test_loads_no_library_from_elsewhere_but_glibc(prefix):
    for binary in [prefix / "bin" / "metasync", *prefix.glob("lib/metasync/*.so")]:
        lines = subprocess.check_output(["ldd", binary], text=True).splitlines()
        others = {line.split(".")[0].strip() for line in lines if str(prefix) not in line}
        glibc = {"libc", "libdl", "libm", "libpthread", "libresolv", "librt", "libutil"}
        assert {name for name in others if name.startswith("lib")} <= glibc
        assert any(str(prefix) in line for line in lines)


def test_has_the_licence_of_each_bundled_package(prefix):
    folder = prefix / "share/doc/metasync/licenses"
    rows = [line.split()[1] for line in (folder / "README.md").read_text().splitlines()[6:]]
    assert {"openssl", "krb5", "libarrow", "libstdcxx", "nlohmann_json"} < set(rows)
    assert [name for name in rows if not any((folder / name).iterdir())] == []


def test_runs_by_a_link(prefix, trips, postgres_url, catalog, tmp_path):
    (tmp_path / "metasync").symlink_to(prefix / "bin" / "metasync")
    flags = ["--base-path", trips.path, "--database", catalog.database, "--jdbc-url", postgres_url]
    Program(tmp_path / "metasync")("sync", *flags)
    assert catalog.partition_names() == ["city=lima", "city=oslo"]


def test_another_project_builds_on_it(
    prefix, checkout, trips, catalog, metastore_uri, postgres_url, tmp_path
):
    search = f"-DCMAKE_PREFIX_PATH={prefix};{os.environ['CONDA_PREFIX']}"
    run("cmake", "-S", checkout / "examples/sync-one-table", "-B", tmp_path, "-GNinja", search)
    run("cmake", "--build", tmp_path)
    example = Program(tmp_path / "sync_one_table")
    name = f"{catalog.database}.trips"

    assert example(trips.path, catalog.database, metastore_uri).out == f"{name}: created\n"
    trips.commit(["city=rome"])
    modules = {"METASYNC_MODULE_PATH": str(prefix / "lib" / "metasync")}
    assert (
        example(trips.path, catalog.database, postgres_url, env=modules).out == f"{name}: updated\n"
    )
    assert catalog.partition_names() == ["city=lima", "city=oslo", "city=rome"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"$ORIGIN/lib:/home/me/cache/env/lib", b"$ORIGIN/lib"),
        (b"/etc/a.conf:/home/me/cache/env/etc/a.conf", b"/etc/a.conf:/nonexistent/etc/a.conf"),
        (b"/home/me/cache/env/ssl/cacert.pem", b"/etc/ssl/certs/ca-certificates.crt"),
        (
            b"/home/me/cache/env/lib/krb5/plugins/authdata",
            b"/nonexistent/lib/krb5/plugins/authdata",
        ),
        (b"/home/me/other", b"/home/me/other"),
    ],
)
def test_a_path_is_replaced_with_nothing_moved(before, after):
    def binary(text):
        return b"\x7fELF\0" + text.ljust(50, b"\0") + b"next\0"

    assert detached(binary(before), b"/home/me/cache/env") == binary(after)


def test_a_path_that_does_not_fit_is_refused():
    with pytest.raises(PackagingError, match="no room"):
        detached(b"/c/env/ssl/cacert.pem\0next\0", b"/c/env")
