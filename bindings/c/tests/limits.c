// Large requests under a cap on memory, which must be refused and never abort.

#include "check.h"

#include <sys/resource.h>

static const size_t MIB = 1 << 20;

// Untouched zeros take address space, which is what the cap counts, but no time.
static void *zeros(size_t mebibytes) {
  void *room = calloc(mebibytes, MIB);
  CHECK(room != NULL);
  return room;
}

static void large_filters_are_refused(void) {
  bloomwire_filter *filter = NULL, *copy = NULL;
  FAILS(bloomwire_filter_new(1000000000, 0.001, &filter), OUT_OF_MEMORY, "cannot allocate");
  OK(bloomwire_filter_new(150000000, 0.001, &filter));
  YES(bloomwire_filter_add(filter, "a", 1));
  FAILS(bloomwire_filter_copy(filter, &copy), OUT_OF_MEMORY, "cannot allocate");
  YES(bloomwire_filter_contains(filter, "a", 1));
  bloomwire_filter_free(filter);
}

static void long_input_is_not_copied(void) {
  bloomwire_filter *filter = NULL;
  bloomwire_guard *guard = NULL;
  bloomwire_operation *operation = NULL;
  bloomwire_step step;
  void *input = zeros(300);
  OK(bloomwire_filter_new(10, 0.001, &filter));
  YES(bloomwire_filter_add(filter, input, 300 * MIB));
  YES(bloomwire_filter_contains(filter, input, 300 * MIB));

  OK(bloomwire_guard_local(0, 0, &guard));
  OK(bloomwire_guard_complete(guard, &(bloomwire_ticket){{0}}, input, 300 * MIB, 1, &operation));
  FAILS(bloomwire_operation_step(operation, &step), INVALID_ARGUMENT, "16 MiB");
  bloomwire_operation_free(operation);

  OK(bloomwire_redis_open("a", 1, &operation));
  OK(bloomwire_operation_step(operation, &step));
  FAILS(bloomwire_operation_reply(operation, 0, false, input, 300 * MIB), OUT_OF_MEMORY, "reply");
  FAILS(bloomwire_operation_step(operation, &step), REDIS, "no reply");
  bloomwire_operation_free(operation);
  bloomwire_guard_free(guard);
  bloomwire_filter_free(filter);
  free(input);
}

static void large_batches_are_refused(void) {
  bloomwire_filter *filter = NULL;
  OK(bloomwire_filter_new(10, 0.001, &filter));
  const size_t count = 50 * MIB;
  void *data = zeros(400);
  bool *answers = zeros(50);
  const bloomwire_keys joined = {BLOOMWIRE_KEYS_JOINED, count, data, count - 1, NULL, 0};
  FAILS(bloomwire_filter_update(filter, &joined), OUT_OF_MEMORY, "batch");
  const bloomwire_keys numbers = {BLOOMWIRE_KEYS_INT64, count, data, 0, NULL, 0};
  void *ballast = zeros(24);
  FAILS(bloomwire_filter_add_many(filter, &numbers, answers), OUT_OF_MEMORY, "cannot allocate");
  FAILS(bloomwire_filter_contains_many(filter, &numbers, answers), OUT_OF_MEMORY,
        "cannot allocate");
  bloomwire_filter_free(filter);
  free(ballast);
  free(answers);
  free(data);
}

int main(void) {
  const struct rlimit cap = {512 * MIB, 512 * MIB};
  CHECK(!setrlimit(RLIMIT_AS, &cap));
  large_batches_are_refused();
  large_filters_are_refused();
  long_input_is_not_copied();
  puts("C limits: 3 passed, 0 failed");
  return 0;
}
