// Runs a job of ../tests/languages.rs through the C library.

#include "../../examples/c/over_hiredis.h"

#include <assert.h>
#include <bloomwire.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_KEYS = 1 << 15, MAX_BYTES = 1 << 23 };

static unsigned char data[MAX_BYTES];
// Key i lies from bounds[i] to bounds[i + 1].
static size_t bounds[MAX_KEYS + 1], count;
static enum { BYTES, SIGNED, UNSIGNED } types[MAX_KEYS];
static uint64_t integers[MAX_KEYS];

static char *word(void) { return strtok(NULL, "\t\n"); }
static uint64_t number(void) { return strtoull(word(), NULL, 10); }

static void push_hex(const char *hex) {
  size_t end = bounds[count];
  for (hex++; *hex; hex += 2) {
    const char pair[] = {hex[0], hex[1], 0};
    data[end++] = (unsigned char)strtoul(pair, NULL, 16);
  }
  bounds[++count] = end;
}

static void push_integer(const char *digits) {
  types[count] = digits[0] == '-' ? SIGNED : UNSIGNED;
  integers[count] = strtoull(digits, NULL, 10);
  size_t end = bounds[count];
  while (*digits) {
    data[end++] = (unsigned char)*digits++;
  }
  bounds[++count] = end;
}

static void positions(void) {
  bloomwire_params params = {.capacity = 1, .error_rate = 0.5};
  params.blocks = number();
  params.rounds = (uint32_t)number();
  params.shards = (uint32_t)number();
  params.seed = number();
  for (size_t i = 0; i < count; i++) {
    uint64_t offsets[BLOOMWIRE_MAX_POSITIONS];
    assert(!bloomwire_params_positions(&params, data + bounds[i], bounds[i + 1] - bounds[i],
                                       offsets, BLOOMWIRE_MAX_POSITIONS));
    for (uint32_t bit = 0; bit < 8 * params.rounds; bit++) {
      printf("%" PRIu64 "%c", offsets[bit], bit + 1 < 8 * params.rounds ? ' ' : '\n');
    }
  }
}

static bloomwire_keys first_keys(size_t first) {
  return (bloomwire_keys){BLOOMWIRE_KEYS_PACKED, first, data, bounds[count], bounds + 1, 0};
}

static void build(void) {
  const uint64_t capacity = number();
  const double rate = strtod(word(), NULL);
  const uint32_t shards = (uint32_t)number();
  bloomwire_params params;
  bloomwire_filter *filter;
  assert(!bloomwire_params_plan(capacity, rate, number(), shards, &params));
  assert(!bloomwire_filter_with_params(&params, &filter));
  const bloomwire_keys half = first_keys(count / 2);
  assert(!bloomwire_filter_update(filter, &half));
  for (size_t i = half.count; i < count; i++) {
    const size_t size = bounds[i + 1] - bounds[i];
    assert((types[i] == SIGNED     ? bloomwire_filter_add_int64(filter, (int64_t)integers[i])
            : types[i] == UNSIGNED ? bloomwire_filter_add_uint64(filter, integers[i])
                                   : bloomwire_filter_add(filter, data + bounds[i], size)) >= 0);
  }
  assert(!bloomwire_filter_save(filter, word()));
  bloomwire_filter_free(filter);
}

static bool found[MAX_KEYS];

static void print_flags(const bool *flags) {
  for (size_t i = 0; i < count; i++) {
    putchar('0' + flags[i]);
  }
  putchar('\n');
}

static void check(void) {
  bloomwire_filter *filter;
  const bloomwire_keys all = first_keys(count);
  assert(!bloomwire_filter_load(word(), &filter));
  assert(!bloomwire_filter_contains_many(filter, &all, found));
  print_flags(found);
  bloomwire_filter_free(filter);
}

static void on_redis(const char *call, bool redisson) {
  redisContext *redis = redisConnect("127.0.0.1", (int)number());
  const char *name = word();
  const bloomwire_keys all = first_keys(count);
  bloomwire_operation *operation;
  bloomwire_redis_filter *filter;
  if (redisson) {
    const char *member = word();
    const bloomwire_keys known = {BLOOMWIRE_KEYS_JOINED, 1, member, strlen(member), NULL, 0};
    assert(
        !bloomwire_redis_open_redisson(name, strlen(name), NULL, NULL, &known, false, &operation));
  } else {
    assert(!bloomwire_redis_open(name, strlen(name), &operation));
  }
  assert(!run(redis, operation, NULL));
  assert(!bloomwire_operation_take_redis_filter(operation, &filter));
  bloomwire_operation_free(operation);
  if (!strcmp(call, "add")) {
    assert(!bloomwire_redis_filter_add_many(filter, &all, &operation) &&
           !run(redis, operation, NULL));
  } else if (!strcmp(call, "check")) {
    assert(!bloomwire_redis_filter_contains_many(filter, &all, &operation) &&
           !run(redis, operation, NULL));
    assert(!bloomwire_operation_take_answers(operation, found, count));
    print_flags(found);
  } else {
    bloomwire_filter *snapshot;
    assert(!bloomwire_redis_filter_snapshot(filter, &operation) && !run(redis, operation, NULL));
    assert(!bloomwire_operation_take_filter(operation, &snapshot));
    assert(!bloomwire_filter_save(snapshot, word()));
    bloomwire_filter_free(snapshot);
  }
  bloomwire_operation_free(operation);
  bloomwire_redis_filter_free(filter);
  redisFree(redis);
}

static void wait_for_racers(redisContext *redis, uint64_t racers) {
  freeReplyObject(redisCommand(redis, "INCR ready"));
  for (uint64_t ready = 0; ready < racers;) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    redisReply *reply = redisCommand(redis, "GET ready");
    assert(reply && reply->type == REDIS_REPLY_STRING);
    ready = strtoull(reply->str, NULL, 10);
    freeReplyObject(reply);
  }
}

static void guard_race(void) {
  static bool acquired[MAX_KEYS];
  redisContext *redis = redisConnect("127.0.0.1", (int)number());
  const char *name_space = word();
  const bloomwire_keys fingerprint = {BLOOMWIRE_KEYS_JOINED, 1, "f", 1, NULL, 0};
  bloomwire_guard *guard;
  assert(!bloomwire_guard_new(name_space, strlen(name_space), &guard));
  wait_for_racers(redis, number());
  for (size_t i = 0; i < count; i++) {
    const size_t size = bounds[i + 1] - bounds[i];
    const bloomwire_keys key = {BLOOMWIRE_KEYS_PACKED, 1, data + bounds[i], size, &size, 0};
    bloomwire_operation *operation;
    bloomwire_claim claim;
    assert(!bloomwire_guard_first(guard, &key, 60, &operation) && !run(redis, operation, NULL));
    assert(!bloomwire_operation_take_answers(operation, found + i, 1));
    bloomwire_operation_free(operation);
    assert(!bloomwire_guard_claim(guard, &key, &fingerprint, 60, &operation));
    assert(!run(redis, operation, NULL) && !bloomwire_operation_take_claim(operation, &claim));
    acquired[i] = claim.state == BLOOMWIRE_CLAIM_ACQUIRED;
    assert(acquired[i] || claim.state == BLOOMWIRE_CLAIM_IN_PROGRESS);
    bloomwire_operation_free(operation);
  }
  print_flags(found);
  print_flags(acquired);
  bloomwire_guard_free(guard);
  redisFree(redis);
}

int main(void) {
  static char line[1 << 13];
  while (fgets(line, sizeof line, stdin)) {
    assert(count < MAX_KEYS && bounds[count] + sizeof line < MAX_BYTES);
    const char *command = strtok(line, "\t");
    if (!strcmp(command, "text")) word(); // C has only the UTF-8.
    if (!strcmp(command, "text") || !strcmp(command, "bytes")) push_hex(word());
    if (!strcmp(command, "integer")) push_integer(word());
    if (!strcmp(command, "positions")) positions();
    if (!strcmp(command, "build")) build();
    if (!strcmp(command, "check")) check();
    if (!strcmp(command, "guard-race")) guard_race();
    if (!strncmp(command, "redis-", 6)) on_redis(command + 6, false);
    if (!strncmp(command, "redisson-", 9)) on_redis(command + 9, true);
  }
  return 0;
}
