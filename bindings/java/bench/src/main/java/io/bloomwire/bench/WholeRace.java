package io.bloomwire.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Calls on a whole, full filter. An instance is one library's part in the race. */
public final class WholeRace<F> {
  private static final long KEY = 0;
  private static final long OTHER_KEY = 1_000_000_000;
  private static final int SHORT_REPEATS = 20;

  private final Library<F> library;
  private final String name;
  private final String label;
  private final Best best;
  private final F filter;
  private final F other;

  private WholeRace(Library<F> library, String name, String label, long capacity, Best best)
      throws IOException {
    this.library = library;
    this.name = name;
    this.label = label;
    this.best = best;
    filter = library.full(capacity, KEY);
    other = library.full(capacity, OTHER_KEY);
  }

  public static void main(String[] args) throws IOException {
    race("1M", 1_000_000, 40);
    race("100M", 100_000_000, 3);
    System.out.println(
        "# Java: a peer's whole filter has a random half of its bits set, as a full one has. Every"
            + " save syncs, a union is in place, and only our load verifies a checksum. Guava"
            + " counts bits as it adds, so its stats reads none. The floor of stats reads the"
            + " bitmap once, that of union reads two, and that of load reads into memory that is"
            + " already in use.");
  }

  private static void race(String label, long capacity, int rounds) throws IOException {
    var best = new Best();
    List<WholeRace<?>> parts = new ArrayList<>();
    for (String name : Library.NAMES) {
      parts.add(new WholeRace<>(Library.named(name), name, label, capacity, best));
    }
    var floor =
        new PlainBytes(capacity, (call, start) -> stop(best, label, call, PlainBytes.NAME, start));
    Path folder = Files.createTempDirectory("whole");
    for (int round = 0; round < rounds; round++) {
      for (WholeRace<?> part : parts) {
        System.gc();
        part.turn(folder.resolve(part.name));
      }
      System.gc();
      floor.turn(folder.resolve("plain"), SHORT_REPEATS);
    }
    Files.delete(folder);
    best.print();
  }

  private void turn(Path file) throws IOException {
    long start = System.nanoTime();
    library.save(filter, file);
    stop("save", start);

    start = System.nanoTime();
    F loaded = library.load(file);
    stop("load", start);

    start = System.nanoTime();
    library.unionWith(loaded, other);
    stop("union", start);
    Best.check(library.contains(loaded, OTHER_KEY), name + " lost a key in a union");
    checkAndClose(loaded);

    // These can be so short that one call a turn would only time the interpreter.
    for (int repeat = 0; repeat < SHORT_REPEATS; repeat++) {
      stats();
    }
    for (int repeat = 0; library.canMap() && repeat < SHORT_REPEATS; repeat++) {
      start = System.nanoTime();
      F mapped = library.open(file);
      stop("mmap", start);
      checkAndClose(mapped);
    }
    Files.delete(file);
  }

  private void stats() {
    // Or else DataSketches would repeat its last answer.
    library.add(other, OTHER_KEY);
    long start = System.nanoTime();
    double fullness = library.stats(other);
    stop("stats", start);
    Best.check(fullness > 0, name + " is empty");
  }

  private void checkAndClose(F opened) {
    Best.check(library.contains(opened, KEY), name + " lost a key in a file");
    library.close(opened);
  }

  private void stop(String call, long start) {
    stop(best, label, call, name, start);
  }

  private static void stop(Best best, String label, String call, String name, long start) {
    best.offer(System.nanoTime() - start, "Java, whole filter", "-", label, call, "one", name);
  }
}
