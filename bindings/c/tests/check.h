// The tests' assertions.

#include <bloomwire.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check(bool holds, const char *what, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s (last error: %s)\n", file, line, what,
          bloomwire_error_message());
  exit(EXIT_FAILURE);
}

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == BLOOMWIRE_OK)
#define YES(call) CHECK((call) == BLOOMWIRE_YES)
#define NO(call) CHECK((call) == BLOOMWIRE_NO)
#define FAILS(call, status, cause)                                                                 \
  CHECK((call) == BLOOMWIRE_ERROR_##status && strstr(bloomwire_error_message(), cause))
