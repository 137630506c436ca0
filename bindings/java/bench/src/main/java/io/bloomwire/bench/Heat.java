package io.bloomwire.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Contenders that take turns to add the same keys to an empty filter, and then to look keys up. */
final class Heat {
  private final String input;
  private final String capacity;
  private final Keys added;
  private final Map<String, Keys> probes = new LinkedHashMap<>();
  private final Map<String, Double> presentShares = new LinkedHashMap<>();
  private final Map<Contender, Entry> entries = new LinkedHashMap<>();
  private final Best best = new Best();

  /** Where a contender's times are printed. */
  private static final class Entry {
    private final String mode;
    private final String name;
    private final List<String> titles;

    Entry(String mode, String name, List<String> titles) {
      this.mode = mode;
      this.name = name;
      this.titles = titles;
    }

    boolean isFloor() {
      return name.startsWith("floor:");
    }
  }

  Heat(String input, String capacity, Keys added) {
    this.input = input;
    this.capacity = capacity;
    this.added = added;
  }

  Heat probe(String name, Keys keys, double presentShare) {
    probes.put(name, keys);
    presentShares.put(name, presentShare);
    return this;
  }

  Heat enter(Contender contender, String mode, String name, String... titles) {
    entries.put(contender, new Entry(mode, name, List.of(titles)));
    return this;
  }

  /** A turn is the mean of {@code loops} passes, and the best turn counts. */
  void run(int rounds, int loops) {
    // Moves the keys and the filters out of the young generation before any clock runs.
    System.gc();
    for (int round = 0; round < rounds; round++) {
      entries.keySet().forEach(contender -> turn(contender, loops));
    }
    entries.forEach(
        (contender, entry) ->
            Best.check(
                entry.isFloor() || contender.lookUp(added) == added.count(),
                entry.name + " lost keys"));
    best.print();
  }

  private void turn(Contender contender, int loops) {
    Entry entry = entries.get(contender);
    double nanos = 0;
    for (int loop = 0; loop < loops; loop++) {
      contender.clear();
      long start = System.nanoTime();
      contender.add(added);
      nanos += System.nanoTime() - start;
    }
    offer(entry, input, "add", nanos / loops / added.count());
    probes.forEach(
        (name, keys) -> {
          double count = (double) loops * keys.count();
          long found = 0;
          long start = System.nanoTime();
          for (int loop = 0; loop < loops; loop++) {
            found += contender.lookUp(keys);
          }
          offer(entry, name, "lookup", (System.nanoTime() - start) / count);
          double surplus = found / count - presentShares.get(name);
          Best.check(
              entry.isFloor() || surplus >= 0 && surplus < 0.02,
              entry.name + " found " + found + " " + name);
        });
  }

  private void offer(Entry entry, String keys, String call, double nanos) {
    for (String title : entry.titles) {
      best.offer(nanos, title, keys, capacity, call, entry.mode, entry.name);
    }
  }
}
