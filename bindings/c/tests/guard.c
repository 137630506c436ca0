// The guard, in the process and in Redis.

#include "operations.h"

#include <time.h>

static bloomwire_guard *guard;

// A key or a fingerprint whose parts are divided by spaces.
static bloomwire_keys parts(const char *text) {
  bloomwire_keys keys = {BLOOMWIRE_KEYS_JOINED, 1, text, strlen(text), NULL, ' '};
  for (; *text; text++) {
    keys.count += *text == ' ';
  }
  return keys;
}

static bool first(const char *text) {
  const bloomwire_keys key = parts(text);
  bool answer = false;
  OK(finish(bloomwire_guard_first(guard, &key, 60, &operation), NULL));
  OK(bloomwire_operation_take_answers(operation, &answer, 1));
  return answer;
}

static bloomwire_claim claim(const char *text, const bloomwire_keys *fingerprint, double lease) {
  const bloomwire_keys key = parts(text);
  bloomwire_claim found;
  OK(finish(bloomwire_guard_claim(guard, &key, fingerprint, lease, &operation), NULL));
  OK(bloomwire_operation_take_claim(operation, &found));
  return found;
}

static void check_lost(const bloomwire_ticket *ticket) {
  FAILS(finish(bloomwire_guard_extend(guard, ticket, 60, &operation), NULL), CLAIM_LOST, "claim");
  FAILS(finish(bloomwire_guard_complete(guard, ticket, "x", 1, 60, &operation), NULL), CLAIM_LOST,
        "claim");
  FAILS(finish(bloomwire_guard_release(guard, ticket, &operation), NULL), CLAIM_LOST, "claim");
}

static void one_call_is_first(void) {
  CHECK(first("a") && first("b") && !first("a"));
  CHECK(first("ab c") && first("a bc") && first("abc") && !first("a bc"));
}

static void a_claim_passes_through_its_states(void) {
  const bloomwire_keys body = parts("body");
  const bloomwire_claim owner = claim("pay", &body, 60), waiting = claim("pay", &body, 60);
  CHECK(owner.state == BLOOMWIRE_CLAIM_ACQUIRED && waiting.state == BLOOMWIRE_CLAIM_IN_PROGRESS);
  CHECK(claim("pay", NULL, 60).state == BLOOMWIRE_CLAIM_CONFLICT);
  check_lost(&waiting.ticket);
  OK(finish(bloomwire_guard_extend(guard, &owner.ticket, 90, &operation), NULL));
  OK(finish(bloomwire_guard_complete(guard, &owner.ticket, "\0\xff", 2, 60, &operation), NULL));
  const bloomwire_claim done = claim("pay", &body, 60);
  CHECK(done.state == BLOOMWIRE_CLAIM_DONE && done.result_size == 2);
  CHECK(!memcmp(done.result, "\0\xff", 2));
}

static void a_late_owner_changes_nothing(void) {
  const bloomwire_claim late = claim("lock", NULL, 0.001);
  nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
  const bloomwire_claim next = claim("lock", NULL, 60);
  check_lost(&late.ticket);
  OK(finish(bloomwire_guard_release(guard, &next.ticket, &operation), NULL));
  CHECK(claim("lock", NULL, 60).state == BLOOMWIRE_CLAIM_ACQUIRED);
}

static void bad_arguments_are_errors(void) {
  const bloomwire_keys key = parts("key"), empty = parts("");
  FAILS(bloomwire_guard_first(NULL, &key, 1, &operation), NULL_POINTER, "guard");
  FAILS(bloomwire_guard_claim(guard, NULL, NULL, 1, &operation), NULL_POINTER, "key");
  FAILS(bloomwire_guard_release(guard, NULL, &operation), NULL_POINTER, "ticket");
  FAILS(finish(bloomwire_guard_first(guard, &empty, 1, &operation), NULL), INVALID_ARGUMENT,
        "empty");
  FAILS(finish(bloomwire_guard_first(guard, &key, 0, &operation), NULL), INVALID_ARGUMENT, "TTL");
  bloomwire_claim none;
  FAILS(bloomwire_operation_take_claim(operation, &none), INVALID_ARGUMENT, "no such");
}

static void a_full_guard_forgets_nothing(void) {
  const bloomwire_keys another = parts("b");
  OK(bloomwire_guard_local(1, 0, &guard));
  CHECK(first("a"));
  FAILS(finish(bloomwire_guard_first(guard, &another, 60, &operation), NULL), FULL, "guard");
  CHECK(!first("a"));
  bloomwire_guard_free(guard);
}

static void a_failed_client_is_an_error(void) {
  const bloomwire_keys key = parts("key");
  bloomwire_step step;
  OK(bloomwire_guard_new("shop", 4, &guard));
  OK(bloomwire_guard_first(guard, &key, 60, &operation));
  bloomwire_guard_free(guard);
  OK(bloomwire_operation_step(operation, &step));
  CHECK(step.request_count == 1 && !memcmp(step.requests->words[3], "shop:first:", 11));
  OK(bloomwire_operation_reply(operation, 0, true, "refused", 7));
  FAILS(bloomwire_operation_step(operation, &step), REDIS, "refused");
  bloomwire_operation_free(operation);
}

int main(void) {
  connect_to_redis();
  for (int local = 0; local < 2; local++) {
    OK(local ? bloomwire_guard_local(0, 0, &guard) : bloomwire_guard_new(NULL, 0, &guard));
    one_call_is_first();
    a_claim_passes_through_its_states();
    a_late_owner_changes_nothing();
    bad_arguments_are_errors();
    bloomwire_guard_free(guard);
  }
  a_full_guard_forgets_nothing();
  a_failed_client_is_an_error();
  redisFree(redis);
  puts("C guard: 10 passed, 0 failed");
  return 0;
}
