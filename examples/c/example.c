// export PKG_CONFIG_PATH=$PWD/lib/pkgconfig
// cc example.c $(pkg-config --cflags --libs bloomwire) -Wl,-rpath,$PWD/lib

#include <bloomwire.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int32_t checked(int32_t result) {
  if (result < 0) {
    fprintf(stderr, "bloomwire: %s\n", bloomwire_error_message());
    exit(EXIT_FAILURE);
  }
  return result;
}

int main(void) {
  bloomwire_filter *seen;
  checked(bloomwire_filter_new(1000000, 0.001, &seen));
  const char *url = "https://example.com/a";
  checked(bloomwire_filter_add(seen, url, strlen(url)));
  checked(bloomwire_filter_add_int64(seen, 42));
  checked(bloomwire_filter_save(seen, "seen.bloom"));
  bloomwire_filter_free(seen);

  checked(bloomwire_filter_mmap("seen.bloom", &seen));
  const char *asked[] = {url, "https://example.com/c", "42"};
  const bloomwire_keys keys = {BLOOMWIRE_KEYS_STRINGS, 3, asked, 0, NULL, 0};
  bool found[3];
  checked(bloomwire_filter_contains_many(seen, &keys, found));
  for (size_t i = 0; i < keys.count; i++) {
    printf("%s: %s\n", asked[i], found[i] ? "maybe" : "no");
  }
  bloomwire_filter_free(seen);
  return 0;
}
