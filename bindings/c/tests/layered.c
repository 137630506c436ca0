// Growing filters and windows.

#include "operations.h"

#include <pthread.h>
#include <time.h>

enum { COUNT = 5000 };

static int64_t ids[COUNT];
static const bloomwire_keys all = {BLOOMWIRE_KEYS_INT64, COUNT, ids, 0, NULL, 0};

static void finds_all(const bloomwire_filter *filter) {
  static bool found[COUNT];
  OK(bloomwire_filter_contains_many(filter, &all, found));
  CHECK(!memchr(found, false, COUNT));
}

// A copy by way of the stored form, as docs/c.md says to get it.
static bloomwire_filter *through_bytes(const bloomwire_filter *filter) {
  bloomwire_filter *copy = NULL;
  while (!copy) {
    bloomwire_params now;
    bloomwire_sizes sizes;
    OK(bloomwire_filter_params(filter, &now));
    OK(bloomwire_params_sizes(&now, &sizes));
    void *bytes = malloc(sizes.stored);
    const bloomwire_status status = bloomwire_filter_to_bytes(filter, bytes, sizes.stored);
    if (status == BLOOMWIRE_OK) {
      OK(bloomwire_filter_from_bytes(bytes, sizes.stored, &copy));
    } else {
      const uint32_t layers = now.layers;
      OK(bloomwire_filter_params(filter, &now));
      CHECK(status == BLOOMWIRE_ERROR_INVALID_ARGUMENT && now.layers > layers);
    }
    free(bytes);
  }
  return copy;
}

static void *add_each(void *filter) {
  for (int i = 0; i < COUNT; i++) {
    CHECK(bloomwire_filter_add_int64(filter, ids[i]) >= 0);
  }
  return NULL;
}

static void it_grows_while_it_is_stored(void) {
  bloomwire_params params;
  bloomwire_filter *filter = NULL;
  OK(bloomwire_params_growing(0, 1e-9, 0, &params));
  CHECK(params.kind == BLOOMWIRE_KIND_GROWING && params.capacity == 4096);
  CHECK(params.window_ms == 0 && params.ceiling > 1000000000);
  OK(bloomwire_params_growing(100, 0.01, 0, &params));
  OK(bloomwire_filter_with_params(&params, &filter));
  bloomwire_filter *early = through_bytes(filter);

  pthread_t adder;
  CHECK(!pthread_create(&adder, NULL, add_each, filter));
  for (int i = 0; i < 50; i++) {
    bloomwire_filter_free(through_bytes(filter));
  }
  CHECK(!pthread_join(adder, NULL));
  finds_all(filter);
  int false_positives = 0;
  for (int64_t id = COUNT; id < COUNT + 10000; id++) {
    false_positives += bloomwire_filter_contains_int64(filter, id) != BLOOMWIRE_NO;
  }
  CHECK(false_positives < 100);

  bloomwire_sizes stale;
  OK(bloomwire_params_sizes(&params, &stale));
  void *bytes = malloc(stale.stored);
  CHECK(bloomwire_filter_to_bytes(filter, bytes, stale.stored) == BLOOMWIRE_ERROR_INVALID_ARGUMENT);
  FAILS(bloomwire_filter_bitmap(filter, bytes, stale.bitmap), UNSUPPORTED, "no single bitmap");
  FAILS(bloomwire_filter_union_with(filter, early), UNSUPPORTED, "no single bitmap");
  free(bytes);
  OK(bloomwire_filter_update(early, &all));
  finds_all(early);
  bloomwire_filter_free(early);
  bloomwire_filter_free(filter);
}

static void a_window_forgets(void) {
  bloomwire_params params;
  bloomwire_filter *filter = NULL;
  FAILS(bloomwire_params_window(9, 0.1, 0, 0, &params), INVALID_ARGUMENT, "1 millisecond");
  OK(bloomwire_params_window(9, 1e-9, 0.05, 0, &params));
  CHECK(params.kind == BLOOMWIRE_KIND_WINDOW && params.window_ms == 50 && params.ceiling == 9);
  OK(bloomwire_filter_with_params(&params, &filter));
  YES(bloomwire_filter_add(filter, "a", 1));
  CHECK(!nanosleep(&(struct timespec){.tv_nsec = 70000000}, NULL));
  NO(bloomwire_filter_contains(filter, "a", 1));
  bloomwire_filter_free(filter);
  params.kind = 3;
  FAILS(bloomwire_filter_with_params(&params, &filter), INVALID_ARGUMENT, "not a kind");
}

static void it_lives_in_redis(const bloomwire_params *params) {
  const int64_t some[] = {0, COUNT - 1, COUNT};
  const bloomwire_keys probes = {BLOOMWIRE_KEYS_INT64, 3, some, 0, NULL, 0};
  OK(finish(bloomwire_redis_create("f", 1, params, NULL, false, &operation), NULL));
  bloomwire_redis_filter *filter = taken();
  OK(finish(bloomwire_redis_open("f", 1, &operation), NULL));
  bloomwire_redis_filter *older = taken();
  OK(finish(bloomwire_redis_filter_update(filter, &all, &operation), NULL));
  check_answers(bloomwire_redis_filter_contains_many(older, &probes, &operation), "110");
  bloomwire_params now;
  OK(bloomwire_redis_filter_params(older, &now));
  CHECK(now.kind == params->kind && now.window_ms == params->window_ms && now.layers > 1);

  bloomwire_filter *snapshot = NULL;
  OK(finish(bloomwire_redis_filter_snapshot(older, &operation), NULL));
  OK(bloomwire_operation_take_filter(operation, &snapshot));
  finds_all(snapshot);
  bloomwire_filter_free(snapshot);

  redisReply *layer = redisCommand(redis, "KEYS f:layer:1:*");
  CHECK(layer && layer->elements == 1);
  freeReplyObject(redisCommand(redis, "DEL %b", layer->element[0]->str, layer->element[0]->len));
  freeReplyObject(layer);
  FAILS(finish(bloomwire_redis_filter_contains_many(older, &probes, &operation), NULL), MISSING,
        "");
  OK(finish(bloomwire_redis_filter_delete(filter, &operation), NULL));
  bloomwire_redis_filter_free(older);
  bloomwire_redis_filter_free(filter);
}

int main(void) {
  for (int i = 0; i < COUNT; i++) {
    ids[i] = i;
  }
  it_grows_while_it_is_stored();
  a_window_forgets();
  connect_to_redis();
  bloomwire_params params;
  OK(bloomwire_params_growing(100, 1e-9, 7, &params));
  it_lives_in_redis(&params);
  OK(bloomwire_params_window(COUNT, 1e-9, 3600, 7, &params));
  it_lives_in_redis(&params);
  bloomwire_operation_free(operation);
  redisFree(redis);
  puts("C: 4 passed, 0 failed");
  return 0;
}
