"""Hudi's metadata table spares listings, and never makes the catalog wrong."""

import random
import shutil

import pytest

from support.hudi import writer

UNUSED = "was not compared with the storage"
TABLE = "v9_cow_txns_simple_meta"
REGIONS = ["region=apac", "region=eu", "region=us"]


@pytest.fixture
def flags(metastore_uri, catalog):
    return ["--metastore-uris", metastore_uri, "--database", catalog.database, "--table", "t"]


@pytest.fixture
def check_files(metasync, flags):
    """Syncs a local table, and gives what `verify --storage` then says."""

    def check(path, code=0):
        metasync("sync", "--base-path", path, *flags)
        return metasync("verify", "--storage", "--base-path", path, *flags, code=code).err

    return check


def test_a_shared_tables_two_sources_agree(check_files, unpack_table, shared_table_name):
    path = unpack_table(shared_table_name)
    assert (UNUSED not in check_files(path)) == (path / ".hoodie/metadata/files").is_dir()


def test_verify_names_the_files_that_differ(check_files, unpack_table):
    path = unpack_table(TABLE)
    file = min((path / "region=eu").glob("*.parquet"))
    file.rename(file.with_name("copy" + file.name))

    said = check_files(path, code=3)

    assert f'metadata table has 1 committed file, such as "region=eu/{file.name}"' in said
    assert f'storage has 1 committed file, such as "region=eu/copy{file.name}"' in said


@pytest.fixture
def compare(metasync, store, prefix, gateway, env, flags, catalog):
    """Uploads a table and syncs it in full. Gives the partitions whose folders were listed."""

    def run(path, *words):
        location = store.upload(path, prefix)
        gateway.requests.clear()
        metasync("sync", "--full", "--base-path", location, *flags, *words, env=env)
        listed = {request.query.get("prefix") for request in gateway.requests}
        return [name for name in REGIONS if f"{prefix}/{name}/" in listed]

    return run


def test_only_what_the_catalog_lacks_is_listed(compare, unpack_table, catalog, metastore):
    path = unpack_table(TABLE)
    assert compare(path) == REGIONS
    assert compare(path) == []
    assert compare(path, "--use-file-listing-from-metadata=false") == REGIONS

    metastore.drop_partition(catalog.database, "t", ["eu"], deleteData=False)
    assert compare(path) == ["region=eu"]
    assert catalog.partition_names("t") == REGIONS


@pytest.mark.parametrize("keeps_folder", [False, True])
def test_nothing_is_added_on_its_word(compare, unpack_table, catalog, keeps_folder):
    path = unpack_table(TABLE)
    for file in (path / "region=eu").iterdir():
        if not keeps_folder or file.suffix == ".parquet":
            file.unlink()
    for _ in range(2):
        compare(path)
        assert catalog.partition_names("t") == ["region=apac", "region=us"]


def test_nor_to_a_new_view_beside_an_old_one(
    compare, unpack_table, store, prefix, catalog, metastore
):
    path = unpack_table("v9_mor_txns_simple_meta")
    for file in (path / "region=eu").iterdir():
        if "_partition_metadata" not in file.name:
            file.unlink()
    compare(path)
    emptied = metastore.get_partition(catalog.database, "t_ro", ["us"])
    emptied.values = ["eu"]
    emptied.sd.location = f"{store.root}/{prefix}/region=eu"
    metastore.add_partition(emptied)
    metastore.drop_table(catalog.database, "t_rt", deleteData=False)

    compare(path)

    assert catalog.partition_names("t_rt") == ["region=apac", "region=us"]


def test_a_folder_that_it_lacks_is_found(compare, unpack_table, catalog):
    path = unpack_table(TABLE)
    compare(path)
    shutil.copytree(path / "region=eu", path / "region=za")
    assert compare(path) == []
    assert catalog.partition_names("t") == [*REGIONS, "region=za"]


def make_stale(metadata):
    last = max((metadata.parent / "timeline").glob("*_*.commit")).name.partition("_")[0]
    next((metadata / ".hoodie/timeline").glob(f"{last}_*")).unlink()


def lose_a_log(metadata):
    max((metadata / "files").glob(".*.log.*[0-9]")).unlink()


def cut_a_log(metadata):
    log = max((metadata / "files").glob(".*.log.*[0-9]"))
    log.write_bytes(log.read_bytes()[:-9])


def half_build(metadata):
    with (metadata.parent / "hoodie.properties").open("a") as properties:
        properties.write("\nhoodie.table.metadata.partitions.inflight=files\n")


@pytest.mark.parametrize("spoil", [make_stale, lose_a_log, cut_a_log, half_build, shutil.rmtree])
def test_one_that_is_not_whole_and_level_is_not_used(compare, unpack_table, catalog, spoil):
    path = unpack_table(TABLE)
    spoil(path / ".hoodie/metadata")
    compare(path)
    assert compare(path) == REGIONS
    assert catalog.partition_names("t") == REGIONS


def test_no_damaged_byte_changes_the_catalog(compare, unpack_table, store, prefix, catalog):
    path = unpack_table(TABLE)
    compare(path)
    files = sorted(f for f in (path / ".hoodie/metadata/files").iterdir() if f.stat().st_size > 999)
    chance = random.Random(7)
    empty = path.with_name("nothing")
    for file in chance.choices(files, k=30):
        damaged = bytearray(file.read_bytes())
        for _ in range(20):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        key = f"{prefix}/{file.relative_to(path)}"
        store.put(key, bytes(damaged))
        compare(empty)
        assert catalog.partition_names("t") == REGIONS
        store.put(key, file.read_bytes())


@pytest.mark.full
@pytest.mark.parametrize("kind", ["cow", "mor"])
@pytest.mark.parametrize("version", ["0.15.0", "1.2.1"])
def test_it_follows_a_real_writer(check_files, catalog, tmp_path, version, kind):
    name, path = catalog.database, tmp_path / "t"
    settings = {
        "hoodie.metadata.enable": "true",
        "hoodie.metadata.index.column.stats.enable": "false",
        "hoodie.metadata.index.partition.stats.enable": "false",
        "hoodie.metadata.compact.max.delta.commits": "4",
        "hoodie.compact.inline": "true" if kind == "mor" else "false",
        "hoodie.compact.inline.max.delta.commits": "2",
        "hoodie.cleaner.commits.retained": "1",
        "hoodie.embed.timeline.server": "false",
    }
    with writer(version).session("in-memory") as hudi:
        hudi.set(settings)
        hudi.sql(
            f"CREATE TABLE {name} (id int, ts bigint, city string) USING hudi "
            "PARTITIONED BY (city) "
            f"TBLPROPERTIES (type = '{kind}', primaryKey = 'id', preCombineField = 'ts') "
            f"LOCATION 'file://{path}'"
        )

        def step(statement, cities):
            hudi.sql(statement)
            assert UNUSED not in check_files(path), statement
            assert catalog.partition_names("t") == [f"city={city}" for city in cities.split()]

        def call(procedure):
            (last,) = hudi.sql(f"CALL show_commits(table => '{name}', limit => 1)")
            key = "commit_time" if procedure == "create_savepoint" else "instant_time"
            return f"CALL {procedure}(table => '{name}', {key} => '{last['commit_time']}')"

        # The metadata table is first built from the files of an earlier commit.
        hudi.sql("SET hoodie.metadata.enable = false")
        hudi.sql(f"INSERT INTO {name} VALUES (1, 1, 'lima')")
        hudi.sql("SET hoodie.metadata.enable = true")
        step(f"INSERT INTO {name} VALUES (2, 1, 'oslo')", "lima oslo")
        step(f"UPDATE {name} SET ts = 2 WHERE id = 1", "lima oslo")
        step(f"ALTER TABLE {name} DROP PARTITION (city = 'oslo')", "lima")
        for number in range(3, 6):
            step(f"UPDATE {name} SET ts = {number} WHERE id = 1", "lima")
        assert not (path / "city=oslo").exists()
        hudi.sql("SET hoodie.clean.automatic = false")
        hudi.sql("SET hoodie.compact.inline = false")
        hudi.sql("SET hoodie.metadata.compact.max.delta.commits = 99")
        step(f"INSERT INTO {name} VALUES (3, 1, 'oslo')", "lima oslo")
        step(f"INSERT INTO {name} VALUES (4, 1, 'rome')", "lima oslo rome")
        step(call("rollback_to_instant"), "lima oslo")
        restore = call("rollback_to_savepoint")
        step(call("create_savepoint"), "lima oslo")
        step(f"INSERT INTO {name} VALUES (5, 1, 'bern')", "bern lima oslo")
        step(restore, "lima oslo")
        step(f"INSERT INTO {name} VALUES (6, 1, 'kyiv')", "kyiv lima oslo")
    assert len(list((path / ".hoodie/metadata/files").glob("*.hfile"))) > 1
