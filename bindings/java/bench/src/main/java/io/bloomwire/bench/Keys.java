package io.bloomwire.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;

/** Keys of one type. One of the two arrays is empty. */
final class Keys {
  final String[] texts;
  final long[] numbers;

  /** Whether the first text has a char beyond Latin-1. */
  final boolean wide;

  private final Map<Integer, List<Keys>> splits = new ConcurrentHashMap<>();

  private Keys(String[] texts, long[] numbers) {
    this.texts = texts;
    this.numbers = numbers;
    wide = texts.length > 0 && texts[0].chars().anyMatch(unit -> unit > 0xFF);
  }

  static Keys of(List<String> lines, boolean numeric) {
    return numeric
        ? new Keys(new String[0], lines.stream().mapToLong(Long::parseLong).toArray())
        : new Keys(lines.toArray(String[]::new), new long[0]);
  }

  static Keys read(String input, String part) {
    Path file = Path.of(System.getProperty("inputs"), input + "." + part + ".txt");
    try {
      return of(Files.readAllLines(file), input.equals("ids") || input.equals("short-ids"));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  boolean isNumeric() {
    return numbers.length > 0;
  }

  int count() {
    return texts.length + numbers.length;
  }

  Keys first(int count) {
    return of(lines(0, count), isNumeric());
  }

  /** As many keys as {@code first(count)}, and half of them among those. */
  Keys probesForFirst(int count) {
    List<String> lines = lines(count / 2, count / 2 + count);
    Collections.shuffle(lines, new Random(1));
    return of(lines, isNumeric());
  }

  /** The parts are kept, so that only the first round pays for making them. */
  List<Keys> inPartsOf(int size) {
    return splits.computeIfAbsent(size, this::split);
  }

  private List<Keys> split(int size) {
    List<Keys> parts = new ArrayList<>();
    for (int at = 0; at < count(); at += size) {
      parts.add(of(lines(at, at + size), isNumeric()));
    }
    return parts;
  }

  private List<String> lines(int from, int to) {
    List<String> lines = new ArrayList<>();
    for (int at = from; at < to; at++) {
      lines.add(isNumeric() ? Long.toString(numbers[at]) : texts[at]);
    }
    return lines;
  }
}
