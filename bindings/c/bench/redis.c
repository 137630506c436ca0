// A filter and a guard on the Redis in REDIS_PORT, through hiredis. Prints rows for the report.
// usage: redis FOLDER_OF_INPUTS

#include "../tests/operations.h"

enum { HELD = 100000, TURNS = 20, CALLS = 250, BATCH = 1000, BATCHES = 5, LONGEST_LINE = 4096 };
enum { MOST_KEYS = HELD + TURNS * (CALLS + BATCHES * BATCH) };

// Hands out each line of a file once.
struct lines {
  char *all[MOST_KEYS];
  size_t used;
};

static struct lines added, probes, uuids;
static bloomwire_redis_filter *filter;
static bloomwire_guard *guard;

static void read_lines(struct lines *lines, const char *folder, const char *name) {
  char text[LONGEST_LINE];
  snprintf(text, sizeof text, "%s/%s.txt", folder, name);
  FILE *file = fopen(text, "r");
  CHECK(file != NULL);
  for (size_t i = 0; i < MOST_KEYS; i++) {
    CHECK(fgets(text, sizeof text, file) != NULL);
    lines->all[i] = strndup(text, strcspn(text, "\n"));
  }
  fclose(file);
}

static bloomwire_keys take(struct lines *lines, size_t count) {
  const bloomwire_keys keys = {BLOOMWIRE_KEYS_STRINGS, count, lines->all + lines->used, 0, NULL, 0};
  lines->used += count;
  return keys;
}

static size_t count_yes(bloomwire_status started, size_t count) {
  bool answers[BATCH];
  size_t yes = 0;
  OK(finish(started, NULL));
  OK(bloomwire_operation_take_answers(operation, answers, count));
  for (size_t i = 0; i < count; i++) {
    yes += answers[i];
  }
  return yes;
}

static void add(size_t count) {
  const bloomwire_keys keys = take(&added, count);
  count_yes(bloomwire_redis_filter_add_many(filter, &keys, &operation), count);
}

static size_t count_found(bloomwire_keys keys) {
  return count_yes(bloomwire_redis_filter_contains_many(filter, &keys, &operation), keys.count);
}

static void look_up(size_t count) { count_found(take(&probes, count)); }

static void first(size_t count) {
  const bloomwire_keys key = take(&uuids, count);
  CHECK(count_yes(bloomwire_guard_first(guard, &key, BLOOMWIRE_DEFAULT_WINDOW, &operation), 1));
}

static void check_status(redisReply *reply) {
  CHECK(reply && reply->type == REDIS_REPLY_STATUS);
  freeReplyObject(reply);
}

static void set_if_new(size_t count) {
  const char *const *key = take(&uuids, count).data;
  const char *words[] = {"SET", *key, "1", "NX", "PX", "10000"};
  check_status(redisCommandArgv(redis, 6, words, NULL));
}

static void ping(size_t count) {
  (void)count;
  check_status(redisCommand(redis, "PING"));
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

// Contenders take turns, and the best time counts. `baseline` may be null.
static void race(const char *row, size_t size, void (*ours)(size_t), void (*baseline)(size_t)) {
  const char *names[] = {"bloomwire", "floor: one round trip", "baseline: SET NX PX"};
  void (*const contenders[])(size_t) = {ours, ping, baseline};
  const size_t calls = size > 1 ? BATCHES : CALLS, count = baseline ? 3 : 2;
  double best[3] = {0};
  for (int turn = 0; turn < TURNS; turn++) {
    for (size_t i = 0; i < count; i++) {
      const double start = nanoseconds();
      for (size_t call = 0; call < calls; call++) {
        contenders[i](size);
      }
      const double time = nanoseconds() - start;
      if (turn == 0 || time < best[i]) best[i] = time;
    }
  }
  for (size_t i = 0; i < count; i++) {
    printf("%s\t%s\t%.2f\n", row, names[i], best[i] / (double)(calls * size));
  }
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  read_lines(&added, argv[1], "urls.added");
  read_lines(&probes, argv[1], "urls.probes");
  read_lines(&uuids, argv[1], "uuids.added");
  connect_to_redis();
  bloomwire_params params;
  OK(bloomwire_params_plan(1000000, BLOOMWIRE_DEFAULT_ERROR_RATE, 0, 0, &params));
  OK(finish(bloomwire_redis_create("bench", 5, &params, NULL, false, &operation), NULL));
  filter = taken();
  const bloomwire_keys held = take(&added, HELD);
  OK(finish(bloomwire_redis_filter_update(filter, &held, &operation), NULL));
  OK(bloomwire_guard_new("bench", 5, &guard));

  race("C on Redis\turls\t1M\tadd\tone", 1, add, NULL);
  race("C on Redis\turls\t1M\tlookup\tone", 1, look_up, NULL);
  race("C on Redis\turls\t1M\tadd\tbatch of 1,000", BATCH, add, NULL);
  race("C on Redis\turls\t1M\tlookup\tbatch of 1,000", BATCH, look_up, NULL);
  race("C guard\tuuids\t-\tfirst\tone", 1, first, set_if_new);
  added.used -= BATCH;
  CHECK(count_found(take(&added, BATCH)) == BATCH);
  printf("# C on Redis: hiredis over loopback, on a filter that starts with %d keys\n", HELD);
  return 0;
}
