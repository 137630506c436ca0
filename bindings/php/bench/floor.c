// The least that a native filter does for a call: read the key, and one random line of its bitmap.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 1 << 21 };

static unsigned char *bitmap;
static uint64_t bitmap_size, state;

int floor_resize(size_t size) {
  void *room = NULL;
  if (posix_memalign(&room, HUGE_PAGE, size + HUGE_PAGE) != 0) return -1;
#ifdef MADV_HUGEPAGE
  madvise(room, size + HUGE_PAGE, MADV_HUGEPAGE);
#endif
  free(bitmap);
  bitmap = memset(room, 1, size);
  bitmap_size = size;
  return 0;
}

int floor_number(void) {
  state = state * 6364136223846793005u + 1;
  return bitmap[(state >> 32) * bitmap_size >> 32];
}

int floor_text(const char *key) {
  state += strlen(key);
  return floor_number();
}
