// What the gateway is timed against: a relay of JSON topics on the vendor's client, with update streams.
//
// Usage: node relay.js SOURCE_URL TARGET_URL

import diffusion from "diffusion";

diffusion.log("silent");
const connect = ({ hostname, port }) => diffusion.connect({ host: hostname, port, secure: false, reconnect: false });
const [source, target] = await Promise.all(process.argv.slice(2).map((url) => connect(new URL(url))));

const json = diffusion.datatypes.json();
const specification = new diffusion.topics.TopicSpecification(diffusion.topics.TopicType.JSON);
const builder = target.topicUpdate.newUpdateStreamBuilder().specification(specification);
const streams = new Map();

source.addStream("?data//", json).on("value", (path, _specification, value) => {
  if (!streams.has(path)) streams.set(path, builder.build(`copy/${path}`, json));
  streams.get(path).set(value);
});
await source.select("?data//");
