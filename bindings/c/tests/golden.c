// usage: golden FOLDER. Each filter there holds 0 to 99, and false-positives.txt lists the rest.

#include "check.h"

#include <unistd.h>

enum { HELD = 100, ASKED = 2000, LONGEST = 1 << 16 };

static void check_golden(const char *name, const bool *expected) {
  static char path[LONGEST], stored[LONGEST], again[LONGEST];
  snprintf(path, sizeof path, "%s.bloom", name);
  FILE *file = fopen(path, "rb");
  CHECK(file != NULL);
  const size_t size = fread(stored, 1, sizeof stored, file);
  fclose(file);

  bloomwire_filter *filter = NULL;
  OK(bloomwire_filter_load(path, &filter));
  for (int key = 0; key < ASKED; key++) {
    CHECK(bloomwire_filter_contains_int64(filter, key) == (key < HELD || expected[key]));
  }
  OK(bloomwire_filter_to_bytes(filter, again, size));
  CHECK(!memcmp(stored, again, size));
  bloomwire_filter_free(filter);
}

int main(int argc, char **argv) {
  CHECK(argc == 2 && !chdir(argv[1]));
  FILE *list = fopen("false-positives.txt", "r");
  CHECK(list != NULL);
  static char line[LONGEST];
  int count = 0;
  for (; fgets(line, sizeof line, list); count++) {
    bool expected[ASKED] = {false};
    const char *name = strtok(line, ":");
    for (const char *key; (key = strtok(NULL, " \n"));) {
      expected[strtol(key, NULL, 10)] = true;
    }
    check_golden(name, expected);
  }
  fclose(list);
  CHECK(count > 0);
  printf("C golden files: %d passed, 0 failed\n", count);
  return 0;
}
