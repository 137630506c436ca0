// Ten million create-use-free cycles, after which the process must be no larger.

#include "check.h"

#include <sys/resource.h>

enum { CYCLES = 10000000, WARM_UP = 1000000, NOISE_KIB = 512 };

static long peak_resident_kib(void) {
  struct rusage usage;
  CHECK(!getrusage(RUSAGE_SELF, &usage));
  return usage.ru_maxrss;
}

static void use_the_rest(const bloomwire_filter *filter, size_t stored_size) {
  const bloomwire_keys keys = {BLOOMWIRE_KEYS_JOINED, 3, "a,b,c", 5, NULL, ','};
  bool answers[3];
  char stored[1024];
  bloomwire_filter *copy = NULL;
  CHECK(stored_size <= sizeof stored);
  OK(bloomwire_filter_add_many(filter, &keys, answers));
  OK(bloomwire_filter_to_bytes(filter, stored, stored_size));
  FAILS(bloomwire_filter_from_bytes(stored, stored_size - 1, &copy), FORMAT, "filter");
  OK(bloomwire_filter_from_bytes(stored, stored_size, &copy));
  OK(bloomwire_filter_contains_many(copy, &keys, answers));
  CHECK(answers[0] && answers[1] && answers[2]);

  bloomwire_operation *operation = NULL;
  bloomwire_guard *guard = NULL;
  bloomwire_step step;
  OK(bloomwire_redis_publish("a", 1, copy, NULL, &operation));
  bloomwire_filter_free(copy);
  OK(bloomwire_operation_step(operation, &step));
  bloomwire_operation_free(operation);

  OK(bloomwire_guard_local(0, 0, &guard));
  OK(bloomwire_guard_first(guard, &keys, 1, &operation));
  bloomwire_guard_free(guard);
  OK(bloomwire_operation_step(operation, &step));
  bloomwire_operation_free(operation);
}

int main(void) {
  bloomwire_params params;
  bloomwire_sizes sizes;
  OK(bloomwire_params_plan(100, 0.001, 0, 0, &params));
  OK(bloomwire_params_sizes(&params, &sizes));
  long warm = 0;
  for (int cycle = 1; cycle <= CYCLES; cycle++) {
    bloomwire_filter *filter = NULL;
    OK(bloomwire_filter_with_params(&params, &filter));
    YES(bloomwire_filter_add_int64(filter, cycle));
    YES(bloomwire_filter_contains_int64(filter, cycle));
    if (cycle % 16 == 0) use_the_rest(filter, sizes.stored);
    bloomwire_filter_free(filter);
    if (cycle == WARM_UP) warm = peak_resident_kib();
  }
  const long last = peak_resident_kib();
  printf("C: at most %ld KiB resident after a million cycles, and %ld KiB after ten million\n",
         warm, last);
  CHECK(last - warm <= NOISE_KIB);
  return 0;
}
