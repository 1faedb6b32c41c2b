"""A real Apache Kafka on this machine, for trying toolscreen and for its tests."""

from toolscreen.broker.cluster import LocalCluster, free_port
from toolscreen.broker.java import BrokerError

__all__ = ["BrokerError", "LocalCluster", "free_port"]
