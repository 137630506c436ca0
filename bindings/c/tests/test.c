// usage: test GOLDEN_FILE VERSION

#include "check.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>

static const char *golden;

static bloomwire_filter *small_filter(void) {
  bloomwire_filter *filter = NULL;
  OK(bloomwire_filter_new(1000, 1e-6, &filter));
  return filter;
}

static void single_keys(void) {
  bloomwire_filter *filter = small_filter();
  NO(bloomwire_filter_contains(filter, "a\0b", 3));
  YES(bloomwire_filter_add(filter, "a\0b", 3));
  NO(bloomwire_filter_add(filter, "a\0b", 3));
  NO(bloomwire_filter_contains(filter, "a", 1));
  YES(bloomwire_filter_add(filter, NULL, 0));
  YES(bloomwire_filter_contains(filter, "", 0));
  YES(bloomwire_filter_add_int64(filter, -1));
  YES(bloomwire_filter_contains(filter, "-1", 2));
  NO(bloomwire_filter_contains_uint64(filter, UINT64_MAX));
  YES(bloomwire_filter_add_uint64(filter, 42));
  YES(bloomwire_filter_contains_int64(filter, 42));

  bloomwire_stats stats;
  OK(bloomwire_filter_stats(filter, &stats));
  CHECK(stats.estimated_count == 4 && stats.fill_ratio > 0 && !stats.over_capacity);
  OK(bloomwire_filter_clear(filter));
  NO(bloomwire_filter_contains_int64(filter, 42));
  bloomwire_filter_free(filter);
}

static void every_layout_gives_the_same_keys(void) {
  const size_t ends[] = {1, 3, 4};
  const char *strings[] = {"7", "42", "7"};
  const int64_t numbers[] = {7, 42, 7};
  const bloomwire_keys batches[] = {
      {.layout = BLOOMWIRE_KEYS_PACKED, .count = 3, .data = "7427", .size = 4, .ends = ends},
      {.layout = BLOOMWIRE_KEYS_JOINED, .count = 3, .data = "7,42,7", .size = 6, .separator = ','},
      {.layout = BLOOMWIRE_KEYS_STRINGS, .count = 3, .data = strings},
      {.layout = BLOOMWIRE_KEYS_INT64, .count = 3, .data = numbers},
      {.layout = BLOOMWIRE_KEYS_UINT64, .count = 3, .data = numbers},
  };
  for (size_t i = 0; i < sizeof batches / sizeof *batches; i++) {
    bloomwire_filter *filter = small_filter(), *updated = small_filter();
    bool answers[3];
    YES(bloomwire_filter_add(updated, "42", 2));
    OK(bloomwire_filter_contains_many(updated, &batches[i], answers));
    CHECK(!answers[0] && answers[1] && !answers[2]);
    OK(bloomwire_filter_add_many(filter, &batches[i], answers));
    CHECK(answers[0] && answers[1] && !answers[2]);
    OK(bloomwire_filter_update(updated, &batches[i]));
    YES(bloomwire_filter_equals(filter, updated));
    const bloomwire_keys empty = {.layout = batches[i].layout};
    OK(bloomwire_filter_add_many(filter, &empty, NULL));
    bloomwire_filter_free(filter);
    bloomwire_filter_free(updated);
  }
}

// Separators at every place in and around the 64-byte lines in which they are sought.
static void joined_keys_split_at_any_place(void) {
  char data[200];
  bool answers[3];
  for (size_t place = 1; place < sizeof data - 1; place++) {
    bloomwire_filter *filter = small_filter();
    memset(data, 'x', sizeof data);
    data[place] = '\xff';
    bloomwire_keys keys = {BLOOMWIRE_KEYS_JOINED, 2, data, sizeof data, NULL, 0xff};
    OK(bloomwire_filter_update(filter, &keys));
    YES(bloomwire_filter_contains(filter, data, place));
    YES(bloomwire_filter_contains(filter, data + place + 1, sizeof data - place - 1));
    data[0] = '\xff';
    for (keys.count = 1; keys.count < 3; keys.count++) {
      FAILS(bloomwire_filter_contains_many(filter, &keys, answers), INVALID_ARGUMENT, "divide");
    }
    OK(bloomwire_filter_contains_many(filter, &keys, answers));
    CHECK(answers[2]);
    bloomwire_filter_free(filter);
  }
}

static void ends_that_wrap_around_are_refused(void) {
  bloomwire_filter *filter = small_filter();
  const size_t ends[][3] = {{SIZE_MAX, 0, 1}, {SIZE_MAX / 2, SIZE_MAX - 1, 1}, {1, 0, 1}};
  for (size_t i = 0; i < 3; i++) {
    const bloomwire_keys keys = {BLOOMWIRE_KEYS_PACKED, 3, "a", 1, ends[i], 0};
    FAILS(bloomwire_filter_update(filter, &keys), INVALID_ARGUMENT, "`ends`");
  }
  bloomwire_filter_free(filter);
}

static void staged_calls_use_their_filter_once(void) {
  bloomwire_filter *filter = small_filter();
  bloomwire_stage *stage = bloomwire_thread_stage();
  bool answers[3];
  *stage = (bloomwire_stage){.filter = filter, .size = 2};
  YES(bloomwire_staged_add("42, and no more"));
  FAILS(bloomwire_staged_contains("42"), NULL_POINTER, "`filter`");
  *stage = (bloomwire_stage){.filter = filter, .number = 42};
  YES(bloomwire_staged_contains_int64());
  *stage = (bloomwire_stage){filter, .size = 6, .layout = BLOOMWIRE_KEYS_JOINED, .count = 3};
  OK(bloomwire_staged_add_many("a\00042\000a", answers));
  CHECK(answers[0] && !answers[1] && !answers[2]);
  bloomwire_filter_free(filter);
}

static void a_bad_batch_changes_nothing(void) {
  bloomwire_filter *filter = small_filter(), *empty = small_filter();
  const size_t falling[] = {2, 1}, too_far[] = {1, 4}, wrapping[] = {SIZE_MAX, 1};
  const char *with_null[] = {"a", NULL};
  bloomwire_keys keys = {BLOOMWIRE_KEYS_PACKED, 2, "a,b", 3, falling, ','};
  FAILS(bloomwire_filter_update(filter, &keys), INVALID_ARGUMENT, "`ends`");
  keys.ends = wrapping;
  FAILS(bloomwire_filter_update(filter, &keys), INVALID_ARGUMENT, "`ends`");
  keys.ends = too_far;
  FAILS(bloomwire_filter_update(filter, &keys), INVALID_ARGUMENT, "`ends`");
  keys.count = SIZE_MAX;
  FAILS(bloomwire_filter_update(filter, &keys), INVALID_ARGUMENT, "impossibly long");
  keys.layout = BLOOMWIRE_KEYS_JOINED;
  const size_t wrong_counts[] = {0, 1, 3, SIZE_MAX};
  for (size_t i = 0; i < 4; i++) {
    keys.count = wrong_counts[i];
    FAILS(bloomwire_filter_update(filter, &keys), INVALID_ARGUMENT, "separators");
  }
  keys.layout = 0;
  FAILS(bloomwire_filter_update(filter, &keys), INVALID_ARGUMENT, "not a layout");
  keys = (bloomwire_keys){BLOOMWIRE_KEYS_STRINGS, 2, with_null, 0, NULL, 0};
  FAILS(bloomwire_filter_update(filter, &keys), NULL_POINTER, "key 1");
  keys.count = 1;
  FAILS(bloomwire_filter_add_many(filter, &keys, NULL), NULL_POINTER, "`answers`");
  YES(bloomwire_filter_equals(filter, empty));
  bloomwire_filter_free(filter);
  bloomwire_filter_free(empty);
}

static void null_pointers_are_errors(void) {
  bloomwire_filter *filter = small_filter(), *out = NULL;
  const bloomwire_keys keys = {.layout = BLOOMWIRE_KEYS_INT64};
  bloomwire_params params;
  bloomwire_stats stats;
  bloomwire_sizes sizes;
  OK(bloomwire_filter_params(filter, &params));
  const int32_t results[] = {
      bloomwire_filter_new(1, 0.5, NULL),
      bloomwire_filter_with_params(NULL, &out),
      bloomwire_filter_copy(NULL, &out),
      bloomwire_filter_add(NULL, "a", 1),
      bloomwire_filter_add(filter, NULL, 1),
      bloomwire_filter_contains(NULL, "a", 1),
      bloomwire_filter_contains(filter, NULL, 1),
      bloomwire_filter_add_int64(NULL, 1),
      bloomwire_filter_add_uint64(NULL, 1),
      bloomwire_filter_contains_int64(NULL, 1),
      bloomwire_filter_contains_uint64(NULL, 1),
      bloomwire_filter_update(NULL, &keys),
      bloomwire_filter_update(filter, NULL),
      bloomwire_filter_add_many(filter, NULL, NULL),
      bloomwire_filter_contains_many(NULL, &keys, NULL),
      bloomwire_filter_union_with(filter, NULL),
      bloomwire_filter_intersect_with(NULL, filter),
      bloomwire_filter_equals(filter, NULL),
      bloomwire_filter_clear(NULL),
      bloomwire_filter_params(filter, NULL),
      bloomwire_filter_stats(NULL, &stats),
      bloomwire_filter_to_bytes(filter, NULL, 1),
      bloomwire_filter_bitmap(NULL, NULL, 0),
      bloomwire_filter_from_bytes(NULL, 1, &out),
      bloomwire_filter_from_bitmap("", 0, NULL, true, &out),
      bloomwire_filter_save(filter, NULL),
      bloomwire_filter_load(NULL, &out),
      bloomwire_filter_mmap(golden, NULL),
      bloomwire_params_plan(1, 0.5, 0, 0, NULL),
      bloomwire_params_sizes(NULL, &sizes),
      bloomwire_params_positions(&params, "a", 1, NULL, BLOOMWIRE_MAX_POSITIONS),
  };
  for (size_t i = 0; i < sizeof results / sizeof *results; i++) {
    FAILS(results[i], NULL_POINTER, "null pointer");
  }
  CHECK(out == NULL);
  bloomwire_filter_free(NULL);
  bloomwire_filter_free(filter);
}

static void bad_requests_are_errors(void) {
  bloomwire_filter *out = NULL;
  uint64_t offsets[7];
  bloomwire_params params = {
      .blocks = 1, .rounds = 1, .shards = 1, .capacity = 1, .error_rate = .5};
  FAILS(bloomwire_filter_new(0, 0.1, &out), INVALID_ARGUMENT, "capacity");
  FAILS(bloomwire_filter_new(1, NAN, &out), INVALID_ARGUMENT, "error rate");
  FAILS(bloomwire_filter_new(1000000000000000000, 0.1, &out), INVALID_ARGUMENT, "256 GiB");
  FAILS(bloomwire_params_positions(&params, "a", 1, offsets, 7), INVALID_ARGUMENT, "needs 8");
  params.rounds = 0;
  FAILS(bloomwire_filter_with_params(&params, &out), INVALID_ARGUMENT, "rounds");
  CHECK(out == NULL);
}

static void filters_combine(void) {
  bloomwire_filter *left = small_filter(), *right = small_filter(), *both = NULL, *other = NULL;
  YES(bloomwire_filter_add(left, "l", 1));
  YES(bloomwire_filter_add(right, "r", 1));
  OK(bloomwire_filter_copy(left, &both));
  OK(bloomwire_filter_union_with(both, right));
  OK(bloomwire_filter_union_with(both, both));
  NO(bloomwire_filter_contains(left, "r", 1));
  YES(bloomwire_filter_contains(both, "l", 1));
  OK(bloomwire_filter_intersect_with(both, right));
  YES(bloomwire_filter_equals(both, right));

  bloomwire_params params;
  OK(bloomwire_params_plan(1000, 1e-6, 7, 0, &params));
  OK(bloomwire_filter_with_params(&params, &other));
  FAILS(bloomwire_filter_union_with(left, other), INCOMPATIBLE, "seed (0 and 7)");
  bloomwire_filter *all[] = {left, right, both, other};
  for (size_t i = 0; i < 4; i++) {
    bloomwire_filter_free(all[i]);
  }
}

// Frees `*copy` too.
static void check_same(const bloomwire_filter *filter, bloomwire_filter **copy) {
  YES(bloomwire_filter_equals(filter, *copy));
  bloomwire_filter_free(*copy);
  *copy = NULL;
}

static void bytes_round_trip(void) {
  bloomwire_filter *filter = NULL, *copy = NULL;
  bloomwire_params params;
  bloomwire_sizes sizes;
  OK(bloomwire_filter_load(golden, &filter));
  YES(bloomwire_filter_contains(filter, "hello", 5));
  OK(bloomwire_filter_params(filter, &params));
  OK(bloomwire_params_sizes(&params, &sizes));
  unsigned char *bytes = malloc(sizes.stored);

  memset(bytes, 0xff, sizes.stored);
  FAILS(bloomwire_filter_to_bytes(filter, bytes, sizes.stored - 1), INVALID_ARGUMENT, "needs");
  FAILS(bloomwire_filter_to_guava(filter, bytes, sizes.stored), UNSUPPORTED, "Guava");
  CHECK(!memchr(bytes, 0, sizes.stored));
  OK(bloomwire_filter_to_bytes(filter, bytes, sizes.stored));
  OK(bloomwire_filter_from_bytes(bytes, sizes.stored, &copy));
  check_same(filter, &copy);
  for (size_t size = 0; size < sizes.stored; size++) {
    FAILS(bloomwire_filter_from_bytes(bytes, size, &copy), FORMAT, "filter");
  }
  bytes[0] ^= 1;
  FAILS(bloomwire_filter_from_bytes(bytes, sizes.stored, &copy), FORMAT, "checksum");

  OK(bloomwire_filter_bitmap(filter, bytes, sizes.bitmap));
  FAILS(bloomwire_filter_from_bitmap(bytes, 1, &params, false, &copy), INVALID_ARGUMENT, "pad");
  OK(bloomwire_filter_from_bitmap(bytes, sizes.bitmap, &params, false, &copy));
  check_same(filter, &copy);
  free(bytes);
  bloomwire_filter_free(filter);
}

static void files_round_trip(void) {
  char path[] = "/tmp/bloomwire-test-XXXXXX";
  CHECK(close(mkstemp(path)) == 0);
  bloomwire_filter *filter = small_filter(), *copy = NULL;
  YES(bloomwire_filter_add(filter, "a", 1));
  OK(bloomwire_filter_save(filter, path));
  OK(bloomwire_filter_mmap(path, &copy));
  FAILS(bloomwire_filter_add(copy, "b", 1), READ_ONLY, "read-only");
  FAILS(bloomwire_filter_clear(copy), READ_ONLY, "read-only");
  check_same(filter, &copy);
  CHECK(unlink(path) == 0);
  FAILS(bloomwire_filter_load(path, &copy), IO, path);
  bloomwire_filter_free(filter);
}

enum { THREADS = 4, RACED_KEYS = 5000, LARGE_BATCH = 140000 };

struct racer {
  const bloomwire_filter *filter;
  int new_keys;
};

static void *race(void *argument) {
  struct racer *racer = argument;
  // The message is this thread's own.
  CHECK(!strcmp(bloomwire_error_message(), ""));
  for (int64_t key = 0; key < RACED_KEYS; key++) {
    racer->new_keys += bloomwire_filter_add_int64(racer->filter, key);
  }
  FAILS(bloomwire_filter_clear(NULL), NULL_POINTER, "`filter`");
  return NULL;
}

static void threads_share_a_filter(void) {
  bloomwire_filter *filter = NULL;
  OK(bloomwire_filter_new(LARGE_BATCH, 1e-9, &filter));
  pthread_t threads[THREADS];
  struct racer racers[THREADS];
  int new_keys = 0;
  for (int i = 0; i < THREADS; i++) {
    racers[i] = (struct racer){filter, 0};
    CHECK(pthread_create(&threads[i], NULL, race, &racers[i]) == 0);
  }
  for (int i = 0; i < THREADS; i++) {
    CHECK(pthread_join(threads[i], NULL) == 0);
    new_keys += racers[i].new_keys;
  }
  CHECK(new_keys == RACED_KEYS);

  static int64_t numbers[LARGE_BATCH];
  static bool found[LARGE_BATCH];
  for (int i = 0; i < LARGE_BATCH; i++) {
    numbers[i] = i;
  }
  bloomwire_set_max_threads(2);
  CHECK(bloomwire_max_threads() == 2);
  const bloomwire_keys keys = {BLOOMWIRE_KEYS_INT64, LARGE_BATCH, numbers, 0, NULL, 0};
  OK(bloomwire_filter_contains_many(filter, &keys, found));
  for (int i = 0; i < LARGE_BATCH; i++) {
    CHECK(found[i] == (i < RACED_KEYS));
  }
  bloomwire_filter_free(filter);
}

int main(int argc, char **argv) {
  CHECK(argc == 3 && !strcmp(bloomwire_version(), argv[2]));
  golden = argv[1];
  void (*const tests[])(void) = {
      single_keys,
      every_layout_gives_the_same_keys,
      joined_keys_split_at_any_place,
      ends_that_wrap_around_are_refused,
      staged_calls_use_their_filter_once,
      a_bad_batch_changes_nothing,
      null_pointers_are_errors,
      bad_requests_are_errors,
      filters_combine,
      bytes_round_trip,
      files_round_trip,
      threads_share_a_filter,
  };
  size_t passed = 0;
  for (; passed < sizeof tests / sizeof *tests; passed++) {
    tests[passed]();
  }
  printf("C: %zu passed, 0 failed\n", passed);
  return 0;
}
