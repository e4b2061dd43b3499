// What the gateway is timed against: JSON topics to Kafka as Avro, on the vendor's client, avsc and KafkaJS.
//
// Usage: node to-kafka.js SOURCE_URL BROKER TOPIC SCHEMA

import avro from "avsc";
import diffusion from "diffusion";
import kafkajs from "kafkajs";

const [url, broker, topic, schema] = process.argv.slice(2);
const type = avro.Type.forSchema(JSON.parse(schema));
const prefix = Buffer.from([0, 0, 0, 0, 1]);
const kafka = new kafkajs.Kafka({ brokers: [broker], logLevel: kafkajs.logLevel.NOTHING });
const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
await producer.connect();

// One request at a time keeps the order, and whatever comes meanwhile makes the next one.
const LARGEST_BATCH = 10000;
const waiting = [];
let isSending = false;
async function send() {
  while (waiting.length > 0) await producer.send({ topic, acks: -1, messages: waiting.splice(0, LARGEST_BATCH) });
  isSending = false;
}

diffusion.log("silent");
const { hostname, port } = new URL(url);
const session = await diffusion.connect({ host: hostname, port, secure: false, reconnect: false });
session.addStream("?data//", diffusion.datatypes.json()).on("value", (key, _specification, value) => {
  waiting.push({ key, value: Buffer.concat([prefix, type.toBuffer(value.get())]) });
  if (!isSending) setTimeout(send, 5);
  isSending = true;
});
await session.select("?data//");
