package io.bloomwire.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A file of keys. One of the two arrays is empty. */
final class Keys {
  static final int COUNT = 1_000_000;
  static final String INPUT = System.getProperty("input");
  static final Keys ADDED = new Keys("added");
  static final Keys PROBES = new Keys("probes");

  final String[] texts;
  final long[] numbers;

  private Keys(String part) {
    List<String> lines;
    try {
      lines =
          Files.readAllLines(Path.of(System.getProperty("inputs"), INPUT + "." + part + ".txt"));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    lines = lines.subList(0, COUNT);
    texts = isNumeric() ? new String[0] : lines.toArray(String[]::new);
    numbers = isNumeric() ? lines.stream().mapToLong(Long::parseLong).toArray() : new long[0];
  }

  boolean isNumeric() {
    return INPUT.equals("ids");
  }
}
