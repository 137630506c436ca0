// Runs a job of ../tests/languages.rs through the npm package.

const { readFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { BloomFilter, Guard, Params, RedisFilter } = require("bloomwire");

const keys = [];
const unhex = (word) => Buffer.from(word.slice(1), "hex");

/** A command whose first words are the port of a Redis and the name of a filter or a guard in it. */
const onRedis =
  (use, open = RedisFilter.open) =>
  async (port, name, ...words) => {
    const socket = { host: "127.0.0.1", port: +port, reconnectStrategy: false };
    const client = await require("redis").createClient({ socket }).connect();
    try {
      await use(await open(client, name, ...words), ...words);
    } finally {
      client.destroy();
    }
  };

const openRedisson = (client, name, knownMember) =>
  RedisFilter.openRedisson(client, name, { knownMember });

async function addKeys(filter) {
  for (const key of keys.slice(0, 100)) await filter.addAsync(key);
  await filter.addManyAsync(keys.slice(100, 1100));
  await filter.updateAsync(keys.slice(1100));
}

async function checkKeys(filter) {
  console.log((await filter.hasManyAsync(keys)).map(Number).join(""));
}

async function openGuardWithOthers(client, namespace, racers) {
  await client.incr("ready");
  while (+(await client.get("ready")) < +racers) await sleep(1);
  return new Guard(client, { namespace });
}

async function race(guard) {
  let [firsts, claims] = ["", ""];
  for (const key of keys) {
    firsts += Number(await guard.firstAsync(key, { ttl: 60 }));
    const claim = await guard.claimAsync(key, { fingerprint: "f", lease: 60 });
    if (!claim.acquired && !claim.inProgress) throw new Error(`a claim is ${claim.status}`);
    claims += Number(claim.acquired);
  }
  console.log(`${firsts}\n${claims}`);
}

const commands = {
  text: (units) => keys.push(unhex(units).swap16().toString("utf16le")),
  bytes: (data) => keys.push(unhex(data)),
  integer: (digits) => keys.push(Number.isSafeInteger(+digits) ? +digits : BigInt(digits)),
  positions(...shape) {
    const [blocks, rounds, shards, seed] = shape.map(BigInt);
    const params = new Params({ blocks, rounds, shards, seed, capacity: 1, errorRate: 0.5 });
    for (const key of keys) console.log(params.positions(key).join(" "));
  },
  build(capacity, rate, shards, seed, path) {
    const options = { capacity: +capacity, errorRate: +rate, shards: +shards, seed: BigInt(seed) };
    const filter = new BloomFilter(options);
    for (const key of keys.slice(0, keys.length >> 1)) filter.add(key);
    filter.update(keys.slice(keys.length >> 1));
    filter.save(path);
  },
  check: (path) => console.log(BloomFilter.load(path).hasMany(keys).map(Number).join("")),
  "redis-add": onRedis(addKeys),
  "redis-check": onRedis(checkKeys),
  "redisson-add": onRedis(addKeys, openRedisson),
  "redisson-check": onRedis(checkKeys, openRedisson),
  "guard-race": onRedis(race, openGuardWithOthers),
  "redis-snapshot": onRedis(async (filter, path) => (await filter.snapshotAsync()).save(path)),
};

async function main() {
  for (const line of readFileSync(0, "utf8").trimEnd().split("\n")) {
    const [command, ...words] = line.split("\t");
    await commands[command](...words);
  }
}

main();
