// The operations that open the filters which Redisson and the Spring recipe keep.

import { type Operation, Remote, type Source } from "#glue";
import { checkBatch } from "../batch.js";
import { wrongType } from "../error.js";
import { listOf, optionalName, planForeignWords, requestOf } from "../foreign/index.js";
import { toBytes } from "../foreign/keys.js";
import { checkOptions, optionalNumber } from "../options.js";
import type {
  CreateRedissonOptions,
  Evidence,
  OpenRedissonOptions,
  OpenSpringRecipeOptions,
} from "./types.js";

const EVIDENCE = ["knownMember", "knownMembers", "allowEmpty"];

export function createRedisson(name: Uint8Array, options: CreateRedissonOptions): Operation {
  checkOptions(options, ["capacity", "errorRate", "codec", "keyType", "ttl", "allowEmpty"]);
  const words = planForeignWords({ ...options, scheme: "redisson" });
  const ttl = optionalNumber("ttl", options.ttl);
  return Remote.createRedisson(name, words, ttl, allowsEmpty(options));
}

export function openRedisson(name: Uint8Array, options: OpenRedissonOptions): Operation {
  checkOptions(options, ["codec", "keyType", ...EVIDENCE], '{ knownMember: "ada" }');
  const codec = optionalName("codec", options.codec);
  const keyType = optionalName("keyType", options.keyType);
  return Remote.openRedisson(name, codec, keyType, ...evidenceOf(options, true));
}

export function openSpringRecipe(name: Uint8Array, options: OpenSpringRecipeOptions): Operation {
  checkOptions(options, ["capacity", "errorRate", "funnel", ...EVIDENCE]);
  const funnel = optionalName("funnel", options.funnel);
  const evidence = evidenceOf(options, funnel?.toLowerCase() !== "bytes");
  return Remote.openSpringRecipe(name, ...requestOf(options), funnel, ...evidence);
}

function evidenceOf(options: Evidence, areJavaStrings: boolean): [Float64Array, Source, boolean] {
  const { knownMember, knownMembers = [] } = options;
  checkBatch(knownMembers);
  // Copied, since an iterator may refill its buffer.
  const copy = (key: unknown): Uint8Array => new Uint8Array(toBytes(key, areJavaStrings));
  const members = Array.from(knownMembers, copy);
  if (knownMember !== undefined) members.push(copy(knownMember));
  return [...listOf(members), allowsEmpty(options)];
}

function allowsEmpty({ allowEmpty = false }: Evidence): boolean {
  if (typeof allowEmpty !== "boolean") throw wrongType("allowEmpty must be a boolean", allowEmpty);
  return allowEmpty;
}
