"""Empty copies of a metastore's database, so that each load meets the same one."""

import contextlib
from collections.abc import Iterator

from support.stack import Stack, postgres, psql


@contextlib.contextmanager
def empty_database(stack: Stack) -> Iterator[str]:
    """Its URL. The metastore must be stopped, and must hold no table."""
    server = postgres.url(stack.database, "postgres")
    psql(server, f"CREATE DATABASE copy TEMPLATE {postgres.DATABASE}; CHECKPOINT;")
    try:
        yield postgres.url(stack.database, "copy")
    finally:
        psql(server, "DROP DATABASE copy WITH (FORCE)")
