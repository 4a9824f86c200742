"""Looks into a metastore's PostgreSQL database, and stands between it and a client."""

from urllib.parse import urlsplit

from .proxy import Proxy
from .stack import psql

# Foreign keys keep a row from outliving what it points to. These rows are pointed to, or have none.
_ORPHANS = {
    "SDS": """SELECT "SD_ID" FROM "SDS"
        EXCEPT SELECT "SD_ID" FROM "TBLS" EXCEPT SELECT "SD_ID" FROM "PARTITIONS" """,
    "SERDES": """SELECT "SERDE_ID" FROM "SERDES" EXCEPT SELECT "SERDE_ID" FROM "SDS" """,
    "CDS": """SELECT "CD_ID" FROM "CDS" EXCEPT SELECT "CD_ID" FROM "SDS" """,
    "SKEWED_STRING_LIST": """SELECT "STRING_LIST_ID" FROM "SKEWED_STRING_LIST"
        EXCEPT SELECT "STRING_LIST_ID_EID" FROM "SKEWED_VALUES"
        EXCEPT SELECT "STRING_LIST_ID_KID" FROM "SKEWED_COL_VALUE_LOC_MAP" """,
    "KEY_CONSTRAINTS": """SELECT "CONSTRAINT_NAME" FROM "KEY_CONSTRAINTS"
        WHERE "PARENT_CD_ID" IS NOT NULL AND NOT EXISTS (
            SELECT FROM "TBLS" JOIN "SDS" USING ("SD_ID") JOIN "COLUMNS_V2" USING ("CD_ID")
            WHERE ("TBL_ID", "CD_ID", "INTEGER_IDX")
                = ("PARENT_TBL_ID", "PARENT_CD_ID", "PARENT_INTEGER_IDX"))""",
}


def orphans(url: str) -> set[str]:
    """The rows that belong to nothing, each as "TABLE|id"."""
    return set(psql(url, "".join(f"SELECT '{t}', * FROM ({q}) o;" for t, q in _ORPHANS.items())))


def row_counts(url: str) -> set[str]:
    """The size of each table that has rows, as "TABLE|count", but for the id sequences."""
    script = """SELECT format('SELECT %L, count(*) FROM %I HAVING count(*) > 0', name, name)
        FROM (SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public') t
        WHERE name <> 'SEQUENCE_TABLE' \\gexec"""
    return set(psql(url, script))


def _statement_name(start: bytes) -> str | None:
    """A plain statement's first word, such as COMMIT, else the kind of message."""
    if len(start) < 5:
        return None
    if start.startswith(b"Q"):
        return start[5:].replace(b"\0", b" ").split()[0].decode()
    return {b"P": "query", b"d": "rows", b"X": "close"}.get(start[:1], "connect")


class PostgresProxy(Proxy):
    def __init__(self, url: str) -> None:
        super().__init__(url, _statement_name)
        self._address = urlsplit(url)

    @property
    def url(self) -> str:
        place = f"{self._address.username}@127.0.0.1:{self.port}{self._address.path}"
        return f"postgresql://{place}?sslmode=disable&gssencmode=disable"
