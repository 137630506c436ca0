// Runs operations over hiredis, against the server on REDIS_PORT.

#include "../../../examples/c/over_hiredis.h"
#include "check.h"

static redisContext *redis;
static bloomwire_operation *operation;

static inline void connect_to_redis(void) {
  const char *port = getenv("REDIS_PORT");
  CHECK(port != NULL);
  redis = redisConnect("127.0.0.1", (int)strtol(port, NULL, 10));
  CHECK(redis && !redis->err);
}

// Runs the operation that a call has just made, and frees the one before it.
static bloomwire_status finish(bloomwire_status started, key_source source) {
  static bloomwire_operation *previous;
  OK(started);
  bloomwire_operation_free(previous);
  previous = operation;
  return run(redis, operation, source);
}

static inline bloomwire_redis_filter *taken(void) {
  bloomwire_redis_filter *filter = NULL;
  OK(bloomwire_operation_take_redis_filter(operation, &filter));
  return filter;
}

static inline void check_answers(bloomwire_status started, const char *expected) {
  bool answers[3];
  OK(finish(started, NULL));
  OK(bloomwire_operation_take_answers(operation, answers, 3));
  for (int i = 0; i < 3; i++) {
    CHECK(answers[i] == (expected[i] == '1'));
  }
}
