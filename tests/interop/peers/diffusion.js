// The vendor's Diffusion client, driven by one JSON command per line of standard input.
//
// Usage: node diffusion.js URL PRINCIPAL PASSWORD
// It prints {"result": ...} or {"error": ...} once connected and for each command, and {"event": ...}
// for all that its subscriptions bring. Binary values are hex and int64 values are decimal text.

import { createInterface } from "node:readline";
import diffusion from "diffusion";

const { TopicSpecification, TopicType, UnsubscribeReason } = diffusion.topics;

const same = (value) => value;
const types = {
  binary: { write: (hex) => Buffer.from(hex, "hex"), read: (value) => Buffer.from(value.get()).toString("hex") },
  json: { write: (value) => diffusion.datatypes.json().from(value), read: (value) => value.get() },
  string: { write: same, read: same },
  int64: { write: same, read: (value) => value?.toString() },
  double: { write: same, read: same },
};

const print = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);
const dataType = (type) => diffusion.datatypes[type]();

function specification(type, { timeSeries, properties }) {
  return timeSeries
    ? new TopicSpecification(TopicType.TIME_SERIES, { ...properties, TIME_SERIES_EVENT_VALUE_TYPE: type })
    : new TopicSpecification(TopicType[type.toUpperCase()], properties);
}

// What the client was told of each topic that it has had a value of.
const specifications = new Map();

function remember(path, { type, properties }) {
  specifications.set(path, { type: Object.keys(TopicType).find((name) => TopicType[name] === type), properties });
}

function listen(session) {
  for (const [type, { read }] of Object.entries(types)) {
    // A stream also gets the topics that convert to its type.
    const isOwn = (specification) => specification.type === TopicType[type.toUpperCase()];
    session.addFallbackStream(dataType(type)).on({
      value(path, specification, value) {
        remember(path, specification);
        if (isOwn(specification)) print({ event: { path, value: read(value) ?? null } });
      },
      unsubscribe(path, specification, reason) {
        const ended = Object.keys(UnsubscribeReason).find((name) => UnsubscribeReason[name].id === reason.id);
        if (isOwn(specification)) print({ event: { path, ended } });
      },
    });
  }
}

function commands(session) {
  const streams = new Map();
  let lock;
  return {
    select: ({ selector }) => session.select(selector).then(() => null),
    unsubscribe: ({ selector }) => session.unsubscribe(selector).then(() => null),
    // Which of the paths the client's own selector code picks.
    selects: ({ selector, paths }) => paths.filter((path) => diffusion.selectors.parse(selector).selects(path)),
    add: async ({ path, type, ...options }) => (await session.topics.add(path, specification(type, options))).added,
    remove: async ({ selector }) => (await session.topics.remove(selector)).removedCount,
    ping: () => session.pingServer().then(() => null),

    // Gives the lock's sequence number, once it is held.
    async lock({ name }) {
      lock = await session.lock(name, diffusion.locks.SessionLockScope.UNLOCK_ON_CONNECTION_LOSS);
      return lock.getSequence().toNumber();
    },
    unlock: () => lock.unlock(),

    async set({ path, type, value, add = true, ifValue }) {
      const options = add ? { specification: specification(type, {}) } : {};
      if (ifValue !== undefined) options.constraint = diffusion.updateConstraints().value(ifValue, dataType(type));
      await session.topicUpdate.set(path, dataType(type), types[type].write(value), options);
    },

    // Sets a value through the path's update stream, which sends deltas.
    async stream({ path, type, value, ...options }) {
      if (!streams.has(path)) {
        const builder = session.topicUpdate.newUpdateStreamBuilder().specification(specification(type, options));
        streams.set(path, builder.build(path, dataType(type)));
      }
      await streams.get(path).set(types[type].write(value));
    },

    async append({ path, type, value, timestamp }) {
      const written = types[type].write(value);
      return (await session.timeseries.append(path, written, dataType(type), timestamp)).sequence;
    },

    specification: ({ path }) => specifications.get(path),

    watchMissing: ({ branch }) =>
      session.topics
        .addMissingTopicHandler(branch, {
          onMissingTopic: ({ path }) => print({ event: { missing: path } }),
          onRegister() {},
          onClose() {},
          onError() {},
        })
        .then(() => null),

    // Reports a time series' events, with their metadata.
    watchEvents({ path, type }) {
      const events = diffusion.datatypes.timeseries(dataType(type));
      session.addStream(path, events).on("value", (_path, specification, event) => {
        remember(path, specification);
        const { sequence, author } = event;
        print({ event: { path, sequence, author, value: types[type].read(event.value) } });
      });
    },
  };
}

async function answer(action) {
  try {
    print({ result: (await action()) ?? null });
  } catch (error) {
    print({ error: error.message ?? JSON.stringify(error) });
  }
}

const [url, principal, credentials] = process.argv.slice(2);
const { hostname, port, protocol } = new URL(url);
diffusion.log("silent");

let session;
await answer(async () => {
  const secure = protocol === "wss:";
  session = await diffusion.connect({ host: hostname, port, secure, principal, credentials, reconnect: false });
});
if (session) {
  session.on("close", () => print({ event: "closed" }));
  listen(session);
  const handlers = commands(session);
  for await (const line of createInterface({ input: process.stdin })) {
    const command = JSON.parse(line);
    await answer(() => handlers[command.do](command));
  }
  await session.closeSession();
}
