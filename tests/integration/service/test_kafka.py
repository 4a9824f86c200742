"""Commit events through a real broker."""

import signal
import uuid

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from support.kafka import kafka_broker
from support.service import commit_event, eventually

pytestmark = pytest.mark.full
PARTITIONS = 4


class Topic:
    """A new topic, and a group of the same name."""

    def __init__(self, broker):
        self.name = f"commits-{uuid.uuid4().hex}"
        self.settings = {"bootstrap.servers": broker}
        self.admin = AdminClient(self.settings)
        self.admin.create_topics([NewTopic(self.name, PARTITIONS)])[self.name].result(60)
        self.producer = Producer(self.settings)
        self.flags = [
            *("--kafka-brokers", broker, "--kafka-topic", self.name, "--kafka-group", self.name),
            *("--kafka-properties", "session.timeout.ms=6000\nheartbeat.interval.ms=500"),
        ]

    def send(self, event, partition=0):
        self.producer.produce(self.name, event, partition=partition)
        assert self.producer.flush(60) == 0

    def committed(self):
        """How many events the group is done with."""
        reader = Consumer(self.settings | {"group.id": self.name})
        partitions = [TopicPartition(self.name, number) for number in range(PARTITIONS)]
        offsets = reader.committed(partitions, 60)
        reader.close()
        return sum(max(0, partition.offset) for partition in offsets)

    def shares(self):
        group = self.admin.describe_consumer_groups([self.name])[self.name].result(60)
        return [len(member.assignment.topic_partitions) for member in group.members]


@pytest.fixture(scope="module")
def broker():
    with kafka_broker() as address:
        yield address


@pytest.fixture
def topic(broker):
    return Topic(broker)


def test_an_offset_is_committed_after_its_sync(serve, add_table, topic, proxy, catalog):
    table = add_table("trips")
    with serve(*topic.flags) as service:
        service.wait_until_current(1)
        stall = proxy.inject("stall", "before")
        commit = table.commit(["city=oslo"])
        for event in [b"no JSON", None, commit_event(table.path), commit_event("/elsewhere")]:
            topic.send(event)
        assert stall.reached.wait(60)
        # Another partition's offset moves, so commits are being made meanwhile.
        eventually(lambda: service.metric("metasync_events_total") == 4)
        topic.send(b"{}", partition=1)
        eventually(lambda: topic.committed() >= 3)
        assert topic.committed() == 3
        stall.release()
        assert service.wait_for("trips", last_synced=commit)["runs"][0]["trigger"] == "kafka"
    assert topic.committed() == 5
    assert catalog.partition_names() == ["city=lima", "city=oslo"]


def test_no_table_is_left_behind_a_killed_worker(serve, add_table, topic, proxy, catalog):
    tables = [add_table(f"t{number}") for number in range(12)]

    def commit_all(city):
        for number, table in enumerate(tables):
            topic.send(commit_event(table.path, table.commit([city])), number % PARTITIONS)

    def all_have(city):
        return all(city in catalog.partition_names(table.path.name) for table in tables)

    with (
        serve(*topic.flags, "--shard", "0/2") as first,
        serve(*topic.flags, "--shard", "1/2") as last,
    ):
        eventually(lambda: len(catalog.names()) == 12 and topic.shares() == [2, 2])
        assert len(first.tables()) + len(last.tables()) == 12
        commit_all("city=oslo")
        eventually(lambda: all_have("city=oslo") and topic.committed() == 12)

        # Every worker stalls, so the one that dies has read events that it has not synced.
        stalls = [proxy.inject("stall", "before", nth=nth) for nth in range(1, 9)]
        commit_all("city=rome")
        eventually(lambda: first.metric("metasync_events_total") == 12)
        assert all(stall.reached.wait(60) for stall in stalls)
        first.process.send_signal(signal.SIGKILL)
        first.process.wait()
        for stall in stalls:
            stall.release()
        eventually(lambda: all_have("city=rome") and topic.committed() == 24)
