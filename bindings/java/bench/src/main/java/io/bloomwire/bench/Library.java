package io.bloomwire.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** A library's calls on a whole filter of numbers, whose type is {@code F}. */
interface Library<F> {
  List<String> NAMES = List.of("bloomwire", "Guava", "DataSketches");

  F create(long capacity);

  /** Gives a filter at its capacity that has the key {@code first}. */
  F full(long capacity, long first) throws IOException;

  void add(F filter, long key);

  boolean contains(F filter, long key);

  void unionWith(F filter, F other);

  /** Gives a positive measure of how full it is. */
  double stats(F filter);

  /** Returns once the file is on the disk. */
  void save(F filter, Path file) throws IOException;

  F load(Path file) throws IOException;

  default boolean canMap() {
    return true;
  }

  /** Maps the file if it can, and else loads it. */
  F open(Path file) throws IOException;

  default void close(F filter) {}

  static Library<?> named(String name) {
    switch (name) {
      case "bloomwire":
        return new BloomwireLibrary();
      case "Guava":
        return new GuavaLibrary();
      case "DataSketches":
        return new DataSketchesLibrary();
      default:
        throw new IllegalArgumentException(name);
    }
  }

  /** Sets half of the bits, as a peer's keys would in up to a minute. */
  static byte[] scrambled(byte[] stored, int headerLength, long seed) {
    byte[] header = Arrays.copyOf(stored, headerLength);
    new SplittableRandom(seed).nextBytes(stored);
    System.arraycopy(header, 0, stored, 0, headerLength);
    return stored;
  }
}
