"""A real Kafka broker on loopback."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .stack import maven
from .stack.install import run
from .stack.jvm import java_command, java_environment
from .stack.process import HOST, Server, free_port

ARTIFACT = "org.apache.kafka:kafka_2.13:3.9.1"
CLUSTER_ID = "bWV0YXN5bmMtdGVzdHMtMQ"  # Any 16 bytes.


@contextlib.contextmanager
def kafka_broker() -> Iterator[str]:
    """Yields its address. A topic is made on first use, with four partitions."""
    jars = maven.jars("kafka", [ARTIFACT], [])
    port, controller = free_port(), free_port()
    with tempfile.TemporaryDirectory(prefix="metasync-kafka-") as name:
        folder = Path(name)
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{HOST}:{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{HOST}:{port},CONTROLLER://{HOST}:{controller}",
            "log.dirs": folder / "data",
            "num.partitions": 4,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "group.initial.rebalance.delay.ms": 0,
        }
        file = folder / "server.properties"
        file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        java = java_command("java", jars, folder)
        run(*java, "kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", file)
        server = Server("Kafka", [*java, "kafka.Kafka", file], folder, port, java_environment())
        server.start()
        try:
            yield f"{HOST}:{port}"
        finally:
            server.stop()
