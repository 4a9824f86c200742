"""Fixtures for the back end that writes straight to the metastore's database."""

import uuid

import pytest

from support.metastore_database import is_mysql, sql
from support.stack import RELEASES, mysql


@pytest.fixture
def sync(metasync, database_url, database):
    """Syncs a table through that database, into this test's own."""

    def run(table, *words, url=database_url, command="sync", database=database, **options):
        flags = ["--base-path", table.path, "--jdbc-url", url, "--database", database]
        return metasync(command, *flags, *words, **options)

    return run


@pytest.fixture
def empty_url(request, database_url):
    """A new database with nothing in it. Its parameter, if any, is its encoding in PostgreSQL."""
    name = f"scratch_{uuid.uuid4().hex[:12]}"
    options = f"ENCODING '{getattr(request, 'param', 'UTF8')}' LOCALE 'C' TEMPLATE template0"
    sql(database_url, f"CREATE DATABASE {name} {'' if is_mysql(database_url) else options}")
    yield f"{database_url.rpartition('/')[0]}/{name}"
    sql(database_url, f"DROP DATABASE {name} {'' if is_mysql(database_url) else 'WITH (FORCE)'}")


@pytest.fixture
def scratch_url(empty_url, stack):
    """A metastore's database of this test's own, which no metastore has used."""
    release = RELEASES[stack["hive_version"]]
    if is_mysql(empty_url):
        mysql.run_scripts(empty_url, release.schema("mysql"))
    else:
        sql(empty_url, "\n".join(script.read_text() for script in release.schema()))
    default = """INSERT INTO "DBS" ("DB_ID", "NAME", "DB_LOCATION_URI")
        VALUES (7, 'default', 'hdfs://nn/warehouse');"""
    sql(empty_url, default)
    return empty_url
