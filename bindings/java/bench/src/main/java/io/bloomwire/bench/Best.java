package io.bloomwire.bench;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** The best time of each row, printed as benches/report reads it. */
final class Best {
  private final Map<String, Double> times = new LinkedHashMap<>();

  void offer(double nanos, String... fields) {
    times.merge(String.join("\t", fields), nanos, Math::min);
  }

  void print() {
    times.forEach(Best::print);
  }

  static void print(String row, double nanos) {
    System.out.printf(Locale.ROOT, "%s\t%.2f%n", row, nanos);
  }

  static void check(boolean holds, String fault) {
    if (!holds) {
      throw new AssertionError(fault);
    }
  }
}
