"""Looks into a metastore's database, and stands between it and a client."""

from urllib.parse import urlsplit

from .proxy import Proxy
from .stack import psql
from .stack.mysql import mysql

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
            SELECT 1 FROM "TBLS" JOIN "SDS" USING ("SD_ID") JOIN "COLUMNS_V2" USING ("CD_ID")
            WHERE ("TBL_ID", "CD_ID", "INTEGER_IDX")
                = ("PARENT_TBL_ID", "PARENT_CD_ID", "PARENT_INTEGER_IDX"))""",
}


def is_mysql(url: str) -> bool:
    return url.startswith("mysql:")


def sql(url: str, script: str) -> list[str]:
    """Runs SQL and returns the rows, with `|` between their values."""
    return (mysql if is_mysql(url) else psql)(url, script)


def orphans(url: str) -> set[str]:
    """The rows that belong to nothing, each as "TABLE|id"."""
    return set(sql(url, "".join(f"SELECT '{t}', o.* FROM ({q}) o;" for t, q in _ORPHANS.items())))


def row_counts(url: str) -> set[str]:
    """The size of each table that has rows, as "TABLE|count", but for the id sequences."""
    listing = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    names = set(sql(url, "SHOW TABLES" if is_mysql(url) else listing)) - {"SEQUENCE_TABLE"}
    count = """SELECT '{0}', count(*) FROM "{0}" HAVING count(*) > 0;"""
    return set(sql(url, "".join(map(count.format, names))))


def _postgres_message(start: bytes) -> str | None:
    if len(start) < 5:
        return None
    if start.startswith(b"Q"):
        word = start[5:].replace(b"\0", b" ").split()[0].decode()
        return "LOAD" if word == "COPY" else word
    return {b"P": "query", b"d": "rows", b"X": "close"}.get(start[:1], "connect")


def _mysql_message(start: bytes) -> str | None:
    if len(start) < 5:
        return None
    if start[3:5] != b"\0\3":  # The first packet of a command, which is a query.
        return "close" if start[3:5] == b"\0\1" else "connect"
    is_load = start[5:].startswith(b"INSERT") and b"SEQUENCE_TABLE" not in start[:40]
    return (
        "LOAD" if is_load and b"ON DUPLICATE" not in start[-80:] else start[5:].split()[0].decode()
    )


class DatabaseProxy(Proxy):
    """Names a message LOAD if it inserts many rows, else by its first word, such as COMMIT."""

    def __init__(self, url: str) -> None:
        super().__init__(url, _mysql_message if is_mysql(url) else _postgres_message)
        self._url = url

    @property
    def url(self) -> str:
        through = self._url.replace(f":{urlsplit(self._url).port}/", f":{self.port}/")
        clear = "sslMode=DISABLED" if is_mysql(self._url) else "sslmode=disable&gssencmode=disable"
        return f"{through}?{clear}"
