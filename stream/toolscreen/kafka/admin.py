"""Creating the topics, and checking that they exist."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import TopicAlreadyExistsError, for_code

from toolscreen.kafka.connection import KafkaProblem, connected
from toolscreen.kafka.topics import Topics
from toolscreen.settings import Settings

DEFAULT_PARTITIONS = 4
_DAY_MS = 86_400_000


@dataclass(frozen=True, slots=True)
class TopicFacts:
    partitions: int
    max_bytes: int | None  # of one batch of records; None where we may not read the topic's configuration


def max_message_bytes(settings: Settings) -> int:
    """The size limit of new topics. A result past `max_record_bytes` must still arrive, to get its notice."""
    return max(2 * settings.max_record_bytes, 1 << 20)


def retention_days(topics: Topics, name: str) -> int:
    """Unscreened content goes first; a decision outlasts the item that it settles, and receipts outlast both."""
    return {topics.quarantined: 30, topics.decisions: 60, topics.receipts: 90}.get(name, 7)


async def create_topics(
    settings: Settings, consumers: Iterable[str] = (), partitions: int | None = None, replicas: int | None = None
) -> dict[str, bool]:
    """Creates the topics that are missing and leaves the rest alone. Maps each name to whether it is new."""
    topics = Topics.of(settings)
    names = topics.all(consumers)
    async with connected(settings) as admin:
        existing = await _partition_counts(admin)
        partitions = partitions or existing.get(topics.results, DEFAULT_PARTITIONS)
        replicas = replicas or min(3, len((await admin.describe_cluster())["brokers"]))
        config = {
            "cleanup.policy": "delete",  # records share keys, so a cluster's default of compaction would lose them
            "max.message.bytes": str(max_message_bytes(settings)),
            "min.insync.replicas": str(replicas // 2 + 1),
        }
        missing = [name for name in names if name not in existing]
        wanted = [
            NewTopic(
                name,
                1 if name == topics.decisions else partitions,  # one lane applies every decision, so none twice
                replicas,
                topic_configs={**config, "retention.ms": str(retention_days(topics, name) * _DAY_MS)},
            )
            for name in missing
        ]
        for name, code, message in (await admin.create_topics(wanted)).topic_errors if wanted else ():
            if code and for_code(code) is not TopicAlreadyExistsError:
                raise KafkaProblem(f"Kafka refused to create {name}: {message or for_code(code).__name__}")
        async with asyncio.timeout(30):
            while not (await _partition_counts(admin)).keys() >= set(missing):
                await asyncio.sleep(0.05)
    return {name: name in missing for name in names}


async def require_topics(settings: Settings, names: Iterable[str]) -> dict[str, TopicFacts]:
    """Raises KafkaProblem, with the cure, unless the cluster answers and has all of these topics."""
    names = list(names)
    async with connected(settings) as admin:
        counts = await _partition_counts(admin)
        if missing := [name for name in names if name not in counts]:
            raise KafkaProblem(
                f"Kafka at {settings.broker} has no topic {', '.join(missing)}, or hides it from this user. "
                "Run `toolscreen topics create` with the same --broker and --policy."
            )
        asked = [ConfigResource(ConfigResourceType.TOPIC, name, {"max.message.bytes": None}) for name in names]
        limits = {
            name: int(entries[0][1])
            for response in await admin.describe_configs(asked)
            for _code, _message, _type, name, entries in response.resources
            if entries
        }
    return {name: TopicFacts(counts[name], limits.get(name)) for name in names}


async def _partition_counts(admin: AIOKafkaAdminClient) -> dict[str, int]:
    # Asks for all topics: asking by name makes some clusters create the topic, with limits that do not fit.
    return {topic["topic"]: len(topic["partitions"]) for topic in await admin.describe_topics() if topic["partitions"]}
