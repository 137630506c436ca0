// The calls on other libraries' filters.

#include "operations.h"

static const char *words[] = {"7", "8", "7"}, *refused[] = {"8", "abc"};
static const bloomwire_keys keys = {BLOOMWIRE_KEYS_STRINGS, 3, words, 0, NULL, 0};
static const bloomwire_keys seven = {BLOOMWIRE_KEYS_STRINGS, 1, words, 0, NULL, 0};
static const bloomwire_keys not_longs = {BLOOMWIRE_KEYS_STRINGS, 2, refused, 0, NULL, 0};
static bloomwire_params params;
static bloomwire_scheme scheme;

static void check_hello(const uint64_t expected[7]) {
  uint64_t offsets[7];
  CHECK(params.bits == 9585 && params.hashes == 7 && params.layers == 1);
  OK(bloomwire_params_positions(&params, "hello", 5, offsets, 7));
  CHECK(!memcmp(offsets, expected, sizeof offsets));
  OK(bloomwire_params_scheme(&params, &scheme));
}

static void offsets_are_the_owners(void) {
  OK(bloomwire_params_redisson(1000, 0.01, "kryo5", "string", &params));
  check_hello((uint64_t[]){7241, 4714, 22, 7080, 2388, 9446, 4754});
  CHECK(!strcmp(scheme.name, "redisson") && !strcmp(scheme.codec, "kryo5") && !*scheme.funnel);
  CHECK(!strcmp(scheme.key_type, "string") && scheme.keeps_surrogates);
  OK(bloomwire_params_spring_recipe(1000, 0.01, "utf8", &params));
  check_hello((uint64_t[]){815, 7030, 5291, 1923, 3662, 5401, 2444});
  CHECK(!strcmp(scheme.name, "spring_recipe") && !strcmp(scheme.funnel, "utf8") && !*scheme.codec);

  FAILS(bloomwire_params_redisson(9, 0.1, "kryo", "long", &params), INVALID_ARGUMENT, "kryo5");
  FAILS(bloomwire_params_guava(9, 0.1, NULL, &params), NULL_POINTER, "`funnel`");
  params.scheme = 99;
  FAILS(bloomwire_params_scheme(&params, &scheme), UNSUPPORTED, "scheme");
}

static void guavas_form_round_trips(void) {
  const unsigned char recorded[] = {1, 7, 0, 0,   0, 2, 0,  16, 0, 0,  9,
                                    0, 0, 4, 128, 0, 0, 64, 0,  0, 32, 0};
  unsigned char written[sizeof recorded];
  bloomwire_filter *built = NULL, *read = NULL;
  bloomwire_sizes sizes;
  OK(bloomwire_params_guava(10, 0.01, "utf8", &params));
  OK(bloomwire_params_sizes(&params, &sizes));
  OK(bloomwire_filter_with_params(&params, &built));
  YES(bloomwire_filter_add(built, "hello", 5));
  OK(bloomwire_filter_to_guava(built, written, sizeof written));
  CHECK(sizes.guava == sizeof recorded && !memcmp(written, recorded, sizeof recorded));
  FAILS(bloomwire_filter_to_guava(built, written, 21), INVALID_ARGUMENT, "22");
  FAILS(bloomwire_filter_from_guava(recorded, 21, "utf8", &read), FORMAT, "");
  OK(bloomwire_filter_from_guava(recorded, sizeof recorded, "utf8", &read));
  YES(bloomwire_filter_equals(built, read));
  bloomwire_filter_free(built);
  bloomwire_filter_free(read);
}

static void a_redisbloom_dump_is_read(void) {
  // One link of 8 bytes, with 7 hashes, for 6 keys at a rate of 2^-7.
  const unsigned char header[73] = {
      [8] = 1,     [12] = 5,    [16] = 2,    [20] = 8, [28] = 64, [50] = 0x80,
      [51] = 0x3F, [58] = 0x24, [59] = 0x40, [60] = 7, [64] = 6};
  const uint64_t every_bit = UINT64_MAX;
  const bloomwire_chunk chunks[] = {{1, header, sizeof header}, {9, &every_bit, 8}, {0, NULL, 0}};
  bloomwire_filter *filter = NULL;
  FAILS(bloomwire_filter_from_redisbloom(chunks, 1, &filter), FORMAT, "truncated");
  FAILS(bloomwire_filter_from_redisbloom(NULL, 1, &filter), NULL_POINTER, "`chunks`");
  OK(bloomwire_filter_from_redisbloom(chunks, 3, &filter));
  YES(bloomwire_filter_contains(filter, "a", 1));
  OK(bloomwire_filter_params(filter, &params));
  CHECK(params.bits == 64 && params.hashes == 7 && params.capacity == 6);
  bloomwire_filter_free(filter);
}

static void a_refused_key_is_never_a_no(void) {
  bloomwire_filter *filter = NULL;
  bool answers[2];
  OK(bloomwire_params_redisson(1000, 1e-6, "fst", "long", &params));
  OK(bloomwire_filter_with_params(&params, &filter));
  FAILS(bloomwire_filter_contains(filter, "abc", 3), INVALID_ARGUMENT, "longs");
  FAILS(bloomwire_filter_contains_uint64(filter, UINT64_MAX), INVALID_ARGUMENT, "longs");
  FAILS(bloomwire_filter_contains_many(filter, &not_longs, answers), INVALID_ARGUMENT, "longs");
  FAILS(bloomwire_filter_add_many(filter, &not_longs, answers), INVALID_ARGUMENT, "longs");
  NO(bloomwire_filter_contains_int64(filter, 8));
  FAILS(bloomwire_filter_update(filter, &not_longs), INVALID_ARGUMENT, "longs");
  YES(bloomwire_filter_contains_int64(filter, 8));
  bloomwire_filter_free(filter);
}

static void redisson_is_created_and_opened(void) {
  OK(bloomwire_params_redisson(1000, 1e-6, "marshalling", "long", &params));
  OK(finish(bloomwire_redis_create_redisson("r", 1, &params, 60, false, &operation), NULL));
  bloomwire_redis_filter *filter = taken();
  FAILS(bloomwire_redis_filter_update(filter, &not_longs, &operation), INVALID_ARGUMENT, "longs");
  check_answers(bloomwire_redis_filter_add_many(filter, &keys, &operation), "110");
  bloomwire_redis_filter_free(filter);

  OK(finish(bloomwire_redis_open_redisson("r", 1, NULL, NULL, &seven, false, &operation), NULL));
  filter = taken();
  check_answers(bloomwire_redis_filter_contains_many(filter, &keys, &operation), "111");
  bloomwire_redis_filter_free(filter);

  freeReplyObject(redisCommand(redis, "DEL r"));
  for (int allow_empty = 0; allow_empty < 2; allow_empty++) {
    const bloomwire_status started =
        bloomwire_redis_open_redisson("r", 1, "fst", "int", NULL, allow_empty, &operation);
    CHECK(finish(started, NULL) == (allow_empty ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_MISSING));
  }
}

static void the_spring_recipe_has_a_binary_name(void) {
  OK(finish(
      bloomwire_redis_open_spring_recipe("\xAC\0s", 3, 1000, 1e-6, "int", NULL, true, &operation),
      NULL));
  bloomwire_redis_filter *filter = taken();
  OK(finish(bloomwire_redis_filter_update(filter, &seven, &operation), NULL));
  bloomwire_redis_filter_free(filter);
  OK(finish(
      bloomwire_redis_open_spring_recipe("\xAC\0s", 3, 1000, 1e-6, NULL, &seven, false, &operation),
      NULL));
  filter = taken();
  check_answers(bloomwire_redis_filter_contains_many(filter, &keys, &operation), "101");
  bloomwire_redis_filter_free(filter);
}

int main(void) {
  offsets_are_the_owners();
  guavas_form_round_trips();
  a_redisbloom_dump_is_read();
  a_refused_key_is_never_a_no();
  connect_to_redis();
  redisson_is_created_and_opened();
  the_spring_recipe_has_a_binary_name();
  bloomwire_operation_free(operation);
  redisFree(redis);
  puts("C: 6 passed, 0 failed");
  return 0;
}
