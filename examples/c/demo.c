// usage: demo FILTER KEYS_FILE. The C step of `make demo`.

#include <bloomwire.h>
#include <stdio.h>
#include <stdlib.h>

static int fail(const char *cause) {
  fprintf(stderr, "C: %s\n", cause);
  return EXIT_FAILURE;
}

static void print_with_commas(size_t number) {
  if (number >= 1000) print_with_commas(number / 1000);
  printf(number >= 1000 ? ",%03zu" : "%zu", number % 1000);
}

int main(int argc, char **argv) {
  if (argc != 3) return fail("usage: demo FILTER KEYS_FILE");
  bloomwire_filter *filter;
  if (bloomwire_filter_load(argv[1], &filter) < 0) return fail(bloomwire_error_message());
  FILE *keys = fopen(argv[2], "r");
  if (!keys) return fail("cannot open the keys");

  char *line = NULL;
  size_t room = 0, lines = 0, found = 0;
  for (ssize_t length; (length = getline(&line, &room, keys)) > 0; lines++) {
    if (line[length - 1] == '\n') length--;
    found += bloomwire_filter_contains(filter, line, (size_t)length) == BLOOMWIRE_YES;
  }
  free(line);
  fclose(keys);
  bloomwire_filter_free(filter);

  if (found != lines) return fail("the filter misses a key");
  printf("%-17sfinds all ", "C");
  print_with_commas(lines);
  puts(" lines");
  return 0;
}
