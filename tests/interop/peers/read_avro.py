"""Reads Avro records from Kafka with Confluent's deserializer, and prints each as a line of JSON.

Usage: read_avro.py BROKERS REGISTRY COUNT TOPIC...
"""

import json
import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

PATIENCE_SECONDS = 30


def main(brokers: str, registry: str, count: int, topics: list[str]) -> None:
    deserialize = AvroDeserializer(SchemaRegistryClient({"url": registry}))
    consumer = Consumer({"bootstrap.servers": brokers, "group.id": "interop"})
    consumer.assign(
        [
            TopicPartition(topic, partition, OFFSET_BEGINNING)
            for topic in topics
            for partition in consumer.list_topics(topic).topics[topic].partitions
        ]
    )
    for read in range(count):
        record = consumer.poll(PATIENCE_SECONDS)
        if record is None:
            sys.exit(f"only {read} of {count} records came")
        if record.error():
            raise KafkaException(record.error())
        context = SerializationContext(record.topic(), MessageField.VALUE)
        value = deserialize(record.value(), context)
        key = record.key().decode()
        print(json.dumps({"topic": record.topic(), "key": key, "value": value}))
    consumer.close()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4:])
