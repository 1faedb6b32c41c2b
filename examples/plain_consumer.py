import json
import os

from confluent_kafka import Consumer, KafkaException

prefix = os.environ.get("TOOLSCREEN_TOPIC_PREFIX", "toolscreen")
consumer = Consumer(
    {
        "bootstrap.servers": os.environ.get("TOOLSCREEN_BROKER", "127.0.0.1:9092"),
        "group.id": f"{prefix}.agents.default.plain",
        "isolation.level": "read_committed",  # Java's default would also show aborted records
        "auto.offset.reset": "earliest",
        "enable.auto.commit": False,
    }
)
consumer.subscribe([f"{prefix}.admitted", f"{prefix}.redacted", f"{prefix}.notices"])
while True:
    if (message := consumer.poll(1)) is None:
        continue
    if message.error():
        raise KafkaException(message.error())
    delivery = json.loads(message.value())
    print(delivery["call_id"], delivery["outcome"], delivery["content"], flush=True)
    consumer.commit(message)
