package io.bloomwire;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Makes, uses and frees ten million filters, and fails if resident memory grows. */
final class Soak {
  /** Under one byte a cycle. */
  private static final long NOISE_KIB = 8 << 10;

  private static final Params PARAMS = Params.plan(100, 0.01);
  private static final List<Object> BATCH = List.of("a", "布隆", 7, new byte[] {1});

  private Soak() {}

  public static void main(String[] args) throws IOException {
    long start = System.nanoTime();
    long early = residentAfter(1_000_000);
    long late = residentAfter(9_000_000);
    System.out.printf(
        "Java: %d KiB resident after 1M cycles, and %d KiB after 10M, in %.0f s%n",
        early, late, (System.nanoTime() - start) / 1e9);
    check(late - early < NOISE_KIB, "memory grew");
  }

  private static long residentAfter(int cycles) throws IOException {
    for (int cycle = 0; cycle < cycles; cycle++) {
      try (var filter = new BloomFilter(PARAMS)) {
        check(filter.add("key" + cycle) && filter.contains("key" + cycle), "a key was lost");
        if (cycle % 16 == 0) {
          useTheRest(filter, cycle);
        }
      }
    }
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.split("VmRSS:")[1].split("kB")[0].trim());
  }

  private static void useTheRest(BloomFilter filter, int cycle) {
    filter.addMany(BATCH);
    // Left to the garbage collector.
    check(BloomFilter.fromBytes(filter.toBytes()).containsMany(BATCH)[1], "a key was lost");
    try (Claim claim = Guard.local().claim(cycle)) {
      claim.complete("result");
    }
    try {
      BloomFilter.fromBytes(filter.bitmap());
      check(false, "a bare bitmap was taken for a filter");
    } catch (BloomwireException expected) {
      check(expected.kind() == BloomwireException.Kind.FORMAT, expected.toString());
    }
  }

  private static void check(boolean holds, String failure) {
    if (!holds) {
      throw new AssertionError(failure);
    }
  }
}
