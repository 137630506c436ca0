// The calls on filters in Redis.

#include "operations.h"

static bloomwire_params params;

static const char *words[] = {"a", "b", "a"};
static const bloomwire_keys keys = {BLOOMWIRE_KEYS_STRINGS, 3, words, 0, NULL, 0};

static bloomwire_status only_b(bloomwire_operation *asking) {
  static bool given;
  const bloomwire_keys b = {BLOOMWIRE_KEYS_STRINGS, 1, words + 1, 0, NULL, 0};
  given = !given;
  return given ? bloomwire_operation_keys(asking, &b) : bloomwire_operation_end_keys(asking, false);
}

// Its second batch is refused. A rebuild that went on would lack those keys.
static bloomwire_status failing(bloomwire_operation *asking) {
  const bloomwire_keys miscounted = {BLOOMWIRE_KEYS_JOINED, 2, "a", 1, NULL, 0};
  OK(bloomwire_operation_keys(asking, &keys));
  return bloomwire_operation_keys(asking, &miscounted);
}

static void a_filter_lives_and_is_lost(void) {
  const bloomwire_redis_options options = {.ttl = 3600};
  FAILS(finish(bloomwire_redis_open("c", 1, &operation), NULL), MISSING, "no key");
  OK(finish(bloomwire_redis_create("c", 1, &params, &options, true, &operation), only_b));
  bloomwire_redis_filter *filter = taken();
  check_answers(bloomwire_redis_filter_add_many(filter, &keys, &operation), "100");

  FAILS(finish(bloomwire_redis_filter_rebuild(filter, 0, 0, NULL, &operation), failing), REDIS,
        "source");
  check_answers(bloomwire_redis_filter_contains_many(filter, &keys, &operation), "111");
  OK(finish(bloomwire_redis_filter_rebuild(filter, 5000, 0, NULL, &operation), only_b));
  check_answers(bloomwire_redis_filter_contains_many(filter, &keys, &operation), "010");
  bloomwire_params now;
  OK(bloomwire_redis_filter_params(filter, &now));
  CHECK(now.capacity == 5000);

  bloomwire_stats stats;
  OK(finish(bloomwire_redis_filter_stats(filter, &operation), NULL));
  OK(bloomwire_operation_take_stats(operation, &stats));
  CHECK(stats.estimated_count == 1);
  for (int persisted = 0; persisted < 2; persisted++) {
    int64_t ttl = 0;
    OK(finish(bloomwire_redis_filter_ttl(filter, &operation), NULL));
    OK(bloomwire_operation_take_ttl(operation, &ttl));
    CHECK(persisted ? ttl == -1 : ttl > 3000000);
    OK(finish(bloomwire_redis_filter_expire(filter, 0, &operation), NULL));
  }

  OK(finish(bloomwire_redis_filter_delete(filter, &operation), NULL));
  FAILS(finish(bloomwire_redis_filter_update(filter, &keys, &operation), NULL), MISSING, "no key");
  OK(finish(bloomwire_redis_create("c", 1, &params, NULL, false, &operation), NULL));
  FAILS(finish(bloomwire_redis_filter_update(filter, &keys, &operation), NULL), REPLACED,
        "another");
  bloomwire_redis_filter_free(filter);
}

static void bitmaps_move_both_ways(void) {
  bloomwire_filter *local = NULL, *copy = NULL;
  OK(bloomwire_filter_with_params(&params, &local));
  YES(bloomwire_filter_add(local, "a", 1));
  OK(bloomwire_filter_copy(local, &copy));
  const bloomwire_status started = bloomwire_redis_publish("d", 1, copy, NULL, &operation);
  // The operation keeps what it needs alive.
  bloomwire_filter_free(copy);
  OK(finish(started, NULL));
  bloomwire_redis_filter *filter = taken();
  check_answers(bloomwire_redis_filter_contains_many(filter, &keys, &operation), "101");

  YES(bloomwire_filter_add(local, "b", 1));
  OK(finish(bloomwire_redis_filter_merge(filter, local, &operation), NULL));
  OK(finish(bloomwire_redis_filter_snapshot(filter, &operation), NULL));
  OK(bloomwire_operation_take_filter(operation, &copy));
  YES(bloomwire_filter_equals(copy, local));
  bloomwire_filter_free(copy);
  bloomwire_filter_free(local);
  bloomwire_redis_filter_free(filter);
}

static void a_batch_grows_until_its_first_step(void) {
  const bloomwire_keys a = {BLOOMWIRE_KEYS_JOINED, 1, "a", 1, NULL, 0};
  const bloomwire_keys b = {BLOOMWIRE_KEYS_STRINGS, 1, words + 1, 0, NULL, 0};
  OK(finish(bloomwire_redis_create("g", 1, &params, NULL, false, &operation), NULL));
  bloomwire_redis_filter *filter = taken();
  OK(bloomwire_redis_filter_add_many(filter, &a, &operation));
  bloomwire_redis_filter_free(filter);
  OK(bloomwire_operation_keys(operation, &b));
  FAILS(bloomwire_operation_end_keys(operation, true), INVALID_ARGUMENT, "no such");
  check_answers(bloomwire_operation_keys(operation, &a), "110");
  FAILS(bloomwire_operation_keys(operation, &a), INVALID_ARGUMENT, "no such");
}

static void a_wrong_take_keeps_the_result(void) {
  bool answers[3];
  bloomwire_stats stats;
  OK(finish(bloomwire_redis_create("h", 1, &params, NULL, false, &operation), NULL));
  FAILS(bloomwire_operation_take_stats(operation, &stats), INVALID_ARGUMENT, "no such");
  bloomwire_redis_filter *filter = taken();
  OK(finish(bloomwire_redis_filter_add_many(filter, &keys, &operation), NULL));
  FAILS(bloomwire_operation_take_answers(operation, answers, 2), INVALID_ARGUMENT, "no such");
  OK(bloomwire_operation_take_answers(operation, answers, 3));
  CHECK(answers[0] && answers[1] && !answers[2]);
  FAILS(bloomwire_operation_take_answers(operation, answers, 3), INVALID_ARGUMENT, "no such");
  bloomwire_redis_filter_free(filter);
}

static void misuse_is_an_error(void) {
  bloomwire_operation *fresh = NULL;
  bloomwire_step step;
  bool answer;
  FAILS(bloomwire_redis_filter_stats(NULL, &fresh), NULL_POINTER, "`filter`");
  FAILS(bloomwire_redis_publish("e", 1, NULL, NULL, &fresh), NULL_POINTER, "`local`");
  FAILS(bloomwire_operation_step(NULL, &step), NULL_POINTER, "`operation`");
  OK(bloomwire_redis_open("e", 1, &fresh));
  OK(bloomwire_operation_step(fresh, &step));
  FAILS(bloomwire_operation_reply(fresh, 1, false, "+", 1), INVALID_ARGUMENT, "no such");
  FAILS(bloomwire_operation_keys(fresh, &keys), INVALID_ARGUMENT, "no such");
  FAILS(bloomwire_operation_take_answers(fresh, &answer, 1), INVALID_ARGUMENT, "no such");
  FAILS(bloomwire_operation_step(fresh, &step), REDIS, "no reply");
  FAILS(bloomwire_operation_step(fresh, &step), INVALID_ARGUMENT, "is over");
  bloomwire_operation_free(fresh);

  freeReplyObject(redisCommand(redis, "SET e text"));
  FAILS(finish(bloomwire_redis_create("e", 1, &params, NULL, false, &operation), NULL), FOREIGN,
        "left alone");
}

int main(void) {
  connect_to_redis();
  OK(bloomwire_params_plan(1000, 1e-6, 7, 2, &params));
  a_filter_lives_and_is_lost();
  bitmaps_move_both_ways();
  a_batch_grows_until_its_first_step();
  a_wrong_take_keeps_the_result();
  misuse_is_an_error();
  bloomwire_operation_free(operation);
  redisFree(redis);
  puts("C Redis: 5 passed, 0 failed");
  return 0;
}
