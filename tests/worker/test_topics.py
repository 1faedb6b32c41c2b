import socket

import pytest
from confluent_kafka.admin import ConfigResource

from toolscreen.kafka import KafkaProblem, Topics, committed_reader, create_topics, require_topics
from toolscreen.settings import Settings, SettingsError


def test_a_consumer_has_its_own_agent_topics():
    topics = Topics.of(Settings())
    assert topics.agent_topics() == ["toolscreen.admitted", "toolscreen.redacted", "toolscreen.notices"]
    assert topics.agent_topic("admitted", "support") == "toolscreen.admitted.support"


def test_the_agent_topics_may_share_a_name_and_the_others_may_not():
    feed = Topics.of(Settings(topic_admitted="feed", topic_redacted="feed", topic_notices="feed"))
    assert feed.agent_topics("support") == ["feed.support"]
    with pytest.raises(SettingsError, match="results topic needs a name of its own"):
        Topics.of(Settings(topic_results="feed", topic_admitted="feed"))


async def test_topics_are_created_once_with_fitting_limits(kafka):
    assert sum((await create_topics(kafka.settings, partitions=2)).values()) == 7
    again = await create_topics(kafka.settings, ["support"])
    assert [name for name, new in again.items() if new] == kafka.topics.agent_topics("support")

    facts = await require_topics(kafka.settings, again)
    assert facts.pop(kafka.topics.decisions).partitions == 1
    assert {(fact.partitions, fact.max_bytes) for fact in facts.values()} == {(2, 16 << 20)}
    (config,) = kafka.admin.describe_configs([ConfigResource("topic", kafka.topics.quarantined)]).values()
    assert config.result()["retention.ms"].value == str(30 * 86_400_000)


async def test_a_missing_topic_names_the_cure(kafka):
    with pytest.raises(KafkaProblem, match=rf"no topic {kafka.topics.results}.*toolscreen topics create"):
        await require_topics(kafka.settings, [kafka.topics.results])


@pytest.mark.parametrize("listening", [False, True])
async def test_a_broker_that_is_down_or_silent_names_the_cure(listening, monkeypatch):
    monkeypatch.setattr("toolscreen.kafka.connection.CONNECT_TIMEOUT_S", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        with pytest.raises(KafkaProblem, match=r"nothing answers.*toolscreen broker"):
            await require_topics(Settings(broker=f"127.0.0.1:{ours.getsockname()[1]}"), ["any"])


@pytest.mark.parametrize("codec", range(5), ids=["none", "gzip", "snappy", "lz4", "zstd"])
async def test_a_header_key_that_is_not_utf8_does_not_stall_a_reader(kafka, codec):
    kafka.create_topics()
    value = b"compressible " * 50
    await kafka.publish_with_header_key(b"bad\xff", value, value, codec=codec)
    kafka.publish(b"next")
    async with committed_reader(kafka.settings, kafka.topics.results) as reader:
        records = [await reader.getone() for _ in range(3)]
    assert [record.value for record in records] == [value, value, b"next"]
    assert records[0].headers == (("bad\ufffd", b"\xfe"), ("good", b"1"))
