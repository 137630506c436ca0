// Runs the sample from the docs that SAMPLE names, and gives it its free names.

#include "operations.h"

bloomwire_guard *guard;
const char *user = "ada", *post = "7";

int fail(void) {
  fprintf(stderr, "%s\n", bloomwire_error_message());
  return EXIT_FAILURE;
}

void count_like(void) { puts("liked"); }

static int sample(void) {
#ifdef SAMPLE
#include SAMPLE
#endif
  return EXIT_SUCCESS;
}

int main(void) {
  bloomwire_params params;
  connect_to_redis();
  OK(bloomwire_params_plan(1000, 0.001, 0, 0, &params));
  OK(finish(bloomwire_redis_create("seen", 4, &params, NULL, false, &operation), NULL));
  OK(bloomwire_guard_new("docs", 4, &guard));
  return sample();
}
