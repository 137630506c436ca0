package io.bloomwire.interop;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bloomwire.Filter;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** What the tests of every library ask. */
final class Checks {
  private static final long[] CAPACITIES = {1, 2, 3, 7, 10, 100, 1000, 12_345, 1_000_000};
  private static final double[] RATES = {
    0.9, 0.5, 0.25, 0.1, 0.05, 0.03, 0.01, 0.001, 0.0001, 0.000025, 1e-6, 1e-9, 1e-15
  };

  private Checks() {}

  /** The round numbers that people type, and then seeded ones. */
  static void forEachRequest(BiConsumer<Long, Double> check) {
    for (long capacity : CAPACITIES) {
      for (double rate : RATES) {
        check.accept(capacity, rate);
      }
    }
    var random = new Random(3);
    for (int i = 0; i < 200; i++) {
      check.accept(
          (long) Math.pow(10, random.nextDouble(6)), Math.pow(10, -random.nextDouble(0.3, 8)));
    }
  }

  static void assertHasAll(Filter ours, List<Object> keys) {
    boolean[] found = ours.containsMany(keys);
    assertEquals(keys.size(), found.length);
    IntStream.range(0, found.length).forEach(i -> assertTrue(found[i], () -> "missed key " + i));
  }

  /** Asks both about keys that were not added, so false positives must be the same ones. */
  static void assertSameAnswers(Predicate<Object> theirs, Filter ours, List<Object> members) {
    List<Object> strangers = Keys.strangers(members);
    boolean[] expected = new boolean[strangers.size()];
    IntStream.range(0, expected.length).forEach(i -> expected[i] = theirs.test(strangers.get(i)));
    assertArrayEquals(expected, ours.containsMany(strangers));
  }

  /** Adds through the calls for one key, which convert it apart from those for batches. */
  static boolean addOne(Filter ours, Object key) {
    if (key instanceof Number number) {
      return ours.add(number.longValue());
    }
    return key instanceof byte[] bytes ? ours.add(bytes) : ours.add((String) key);
  }
}
