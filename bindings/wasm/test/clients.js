// Each client, for the servers that `with_redis` starts.

import { Cluster, Redis } from "ioredis";
import { createClient, createClientPool, createCluster, RESP_TYPES } from "redis";

function serverIn(variable) {
  if (!process.env[variable]) throw new Error(`${variable} is not set: run this through tasks.sh`);
  return { host: "127.0.0.1", port: Number(process.env[variable]) };
}

const single = serverIn("REDIS_PORT");
const cluster = serverIn("REDIS_CLUSTER_PORT");

async function connected(client) {
  await client.connect();
  return client;
}

export const nodeRedis = (options) => connected(createClient({ socket: single, ...options }));
export const ioredis = (options) =>
  connected(new Redis({ ...single, lazyConnect: true, ...options }));
const nodeRedisPool = (options) => connected(createClientPool({ socket: single, ...options }));
const nodeRedisCluster = (options) =>
  connected(createCluster({ rootNodes: [{ socket: cluster }], ...options }));
export const ioredisCluster = (options) =>
  connected(new Cluster([cluster], { lazyConnect: true, ...options }));

export const close = (client) => (client.destroy ? client.destroy() : client.disconnect());

const keyPrefix = "app:";
const commandOptions = { typeMapping: { [RESP_TYPES.BLOB_STRING]: String } };

/** All decode replies as text, as both clients do by default. */
export const SETUPS = [
  { title: "node-redis, RESP3", connect: nodeRedis, options: { RESP: 3 } },
  {
    title: "node-redis, RESP2, a prefix",
    connect: nodeRedis,
    options: { RESP: 2, keyPrefix, commandOptions },
  },
  { title: "node-redis pool", connect: nodeRedisPool, options: {} },
  {
    title: "node-redis cluster, a prefix",
    connect: nodeRedisCluster,
    options: { keyPrefix },
    clustered: true,
  },
  { title: "ioredis, RESP3", connect: ioredis, options: { protocol: 3 } },
  {
    title: "ioredis, RESP2, a prefix, auto-pipelining",
    connect: ioredis,
    options: { protocol: 2, keyPrefix, enableAutoPipelining: true },
  },
  {
    title: "ioredis cluster, a prefix",
    connect: ioredisCluster,
    options: { keyPrefix },
    clustered: true,
  },
];
