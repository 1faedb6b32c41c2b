"""What the worker, the client and the review commands share about Kafka. Nothing here imports Faust."""

from toolscreen.kafka.admin import TopicFacts, create_topics, require_topics
from toolscreen.kafka.connection import KafkaProblem, client_options, connected
from toolscreen.kafka.reading import committed_reader, read_topics
from toolscreen.kafka.topics import Topics

__all__ = [
    "KafkaProblem",
    "TopicFacts",
    "Topics",
    "client_options",
    "committed_reader",
    "connected",
    "create_topics",
    "read_topics",
    "require_topics",
]
