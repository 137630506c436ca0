package io.bloomwire;

import static io.bloomwire.BloomwireException.Kind.READ_ONLY;
import static io.bloomwire.BloomwireException.Kind.UNSUPPORTED;
import static io.bloomwire.Checks.count;
import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Growing filters and windows in memory. */
@Timeout(60)
class LayeredTest {
  static final Duration HOUR = Duration.ofHours(1);

  static List<Params> kinds() {
    return List.of(
        Params.growing(1e-9, 10).withSeed(-3), Params.window(5000, 1e-9, HOUR).withSeed(-3));
  }

  static int[] range(int from, int to) {
    return IntStream.range(from, to).toArray();
  }

  @Test
  void growsAndKeepsItsRate() {
    var filter = BloomFilter.growing(0.01, 100);
    Params first = filter.params();
    filter.update(range(0, 5000));
    assertEquals(5000, count(filter.containsMany(range(0, 5000))));
    assertTrue(count(filter.containsMany(range(5000, 105_000))) < 1000);
    assertFalse(filter.stats().overCapacity());
    assertEquals(List.of(1, 4), List.of(first.layers(), filter.params().layers()));
    assertTrue(filter.params().bits() > first.bits());
    assertTrue(filter.toString().contains("layers=4"));
    assertEquals(first, new BloomFilter(filter.params()).params());
    filter.close();
    assertEquals("BloomFilter[closed]", filter.toString());
  }

  @Test
  void parametersTellTheKind() {
    Params growing = BloomFilter.growing().params();
    assertEquals(Params.growing(0.001, 4096), growing);
    assertEquals(Params.Kind.GROWING, growing.kind());
    assertTrue(growing.ceiling() > 1_000_000_000);
    assertNull(growing.windowLength());

    var length = Duration.ofMillis(1100);
    Params window = BloomFilter.window(50, 0.01, length).params();
    assertEquals(Params.Kind.WINDOW, window.kind());
    assertEquals(length, window.windowLength());
    assertNotEquals(Params.window(50, 0.01, HOUR), window);
    assertTrue(window.toString().contains("kind=WINDOW, windowLength=PT1.1S"));

    Params fixed = Params.plan(50, 0.01);
    assertEquals(Params.Kind.FIXED, fixed.kind());
    assertEquals(50, fixed.ceiling());
    assertEquals(fixed, Params.of(fixed.blocks(), fixed.rounds(), 1, 0, 50, 0.01));
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void takesEveryKindOfBatch(Params params) {
    var filter = new BloomFilter(params);
    assertTrue(filter.add("é") && filter.add(-1) && filter.add(new byte[] {-1}));
    assertEquals(300, count(filter.addMany(range(0, 300))));
    assertEquals(1, count(filter.addMany(new long[] {299, 300, 300})));
    filter.update(List.of("301", "ü"));
    filter.update(new String[] {"302", "日本"});
    filter.update(new byte[][] {{'3', '0', '3'}});
    assertEquals(304, count(filter.containsMany(range(0, 1000))));
    Object[] mixed = {"é", "ü", "日本", -1L, new byte[] {-1}, 'x'};
    assertEquals(5, count(filter.containsMany(mixed)));
    filter.clear();
    assertEquals(0, count(filter.containsMany(mixed)));
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void storedFormsAndCopiesCarryOn(Params params, @TempDir Path folder) throws IOException {
    var filter = new BloomFilter(params);
    filter.update(range(0, 200));
    Path file = folder.resolve("layered.bloom");
    filter.save(file);
    try (var mapped = BloomFilter.mmap(file)) {
      assertEquals(200, count(mapped.containsMany(range(0, 400))));
      fails(READ_ONLY, "read-only", () -> mapped.add(200));
      var parsed = BloomFilter.fromBytes(filter.toBytes());
      for (var copy : List.of(parsed, BloomFilter.load(file), mapped.copy(), filter.copy())) {
        assertEquals(filter, copy);
        assertEquals(filter.params(), copy.params());
        assertEquals(4800, count(copy.addMany(range(0, 5000))));
        assertEquals(5000, count(copy.containsMany(range(0, 10_000))));
      }
    }
    assertFalse(filter.contains(200));
  }

  @Test
  void serialisesWhileAnotherThreadMakesItGrow() {
    for (int round = 0; round < 40; round++) {
      var filter = BloomFilter.growing(0.01, 1);
      var added = new AtomicInteger();
      var writer =
          CompletableFuture.runAsync(
              () -> {
                for (int key = 0; key < 6000; key = added.incrementAndGet()) {
                  filter.add(key);
                }
              });
      do {
        int before = added.get();
        try (var copy = BloomFilter.fromBytes(filter.toBytes())) {
          assertEquals(before, count(copy.containsMany(range(0, before))));
        }
      } while (!writer.isDone());
      writer.join();
    }
  }

  @Test
  void aWindowKeepsRenewsAndForgets() throws InterruptedException {
    var length = Duration.ofMillis(400);
    var filter = BloomFilter.window(100, 1e-9, length);
    assertTrue(filter.add("old") && filter.add("renewed"));
    Thread.sleep(300);
    long renewal = System.nanoTime();
    filter.add("renewed");
    Thread.sleep(220);
    assertTrue(filter.contains("renewed") || System.nanoTime() - renewal > length.toNanos());
    assertFalse(filter.contains("old"));
    assertTrue(filter.add("old"));
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void refusesWhatNeedsOneBitmap(Params params) {
    var filter = new BloomFilter(params);
    String words = "no single bitmap";
    fails(UNSUPPORTED, words, () -> filter.union(filter));
    fails(UNSUPPORTED, words, () -> filter.intersection(filter));
    fails(UNSUPPORTED, words, () -> new BloomFilter(10).unionWith(filter));
    fails(UNSUPPORTED, words, () -> filter.positions("key"));
    fails(UNSUPPORTED, words, filter::bitmap);
    fails(UNSUPPORTED, words, () -> BloomFilter.fromBitmap(new byte[0], params, true));
  }

  @Test
  void refusesBadArguments() {
    var illegal = IllegalArgumentException.class;
    fails(illegal, "error rate", () -> BloomFilter.growing(1000));
    fails(illegal, "initialCapacity", () -> BloomFilter.growing(0.01, 0));
    fails(illegal, "capacity", () -> BloomFilter.window(-1, 0.01, HOUR));
    fails(illegal, "length", () -> BloomFilter.window(1, 0.01, HOUR.negated()));
    fails(illegal, "100 years", () -> BloomFilter.window(1, 0.01, Duration.ofDays(40_000)));
    fails(NullPointerException.class, "length", () -> BloomFilter.window(1, 0.01, null));
  }
}
