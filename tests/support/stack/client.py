"""A metastore client that shares no code with metasync."""

import contextlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from pymetastore.hive_metastore import ThriftHiveMetastore
from pymetastore.hive_metastore.ttypes import GetTableRequest
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport


class Client(ThriftHiveMetastore.Client):  # type: ignore[misc]
    def get_table(self, dbname: str, tbl_name: str) -> Any:
        """Hive 4.0.1 removed this call, so it is sent in the form that every version has."""
        return self.get_table_req(GetTableRequest(dbName=dbname, tblName=tbl_name)).table


@contextlib.contextmanager
def metastore_client(uri: str) -> Iterator[Any]:
    """pymetastore's generated client. Its types are in pymetastore.hive_metastore.ttypes."""
    address = urlsplit(uri)
    socket = TSocket(address.hostname, address.port)
    socket.setTimeout(600_000)
    transport = TBufferedTransport(socket)
    transport.open()
    with contextlib.closing(transport):
        yield Client(TBinaryProtocolAccelerated(transport))
