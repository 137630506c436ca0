package io.bloomwire.interop;

import io.bloomwire.Funnel;
import io.bloomwire.KeyType;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Seeded keys. Each list begins with the values at which some encoding changes its form. */
final class Keys {
  private static final int[] LENGTHS = {
    0, 1, 2, 31, 32, 33, 62, 63, 64, 127, 128, 255, 256, 257, 8190, 8191, 8192, 32_767, 32_768,
    65_535, 65_536, 65_537
  };

  private Keys() {}

  static List<Object> of(KeyType type, int count) {
    return switch (type) {
      case STRING -> strings(count);
      case LONG -> numbers(count, 64).stream().<Object>map(Long::longValue).toList();
      case INT -> numbers(count, 32).stream().<Object>map(Long::intValue).toList();
    };
  }

  static List<Object> of(Funnel funnel, int count) {
    return switch (funnel) {
      case LONG -> of(KeyType.LONG, count);
      case INT -> of(KeyType.INT, count);
      case BYTES -> strings(count).stream().<Object>map(Keys::notUtf8).toList();
      default -> strings(count);
    };
  }

  /** Keys that are, but for a rare number, in no list that {@code of} gives. */
  static List<Object> strangers(List<Object> like) {
    var random = new Random(2);
    return like.stream()
        .limit(1000)
        .<Object>map(
            key -> {
              int number = random.nextInt();
              if (key instanceof Number) {
                return key instanceof Long ? (Object) (long) number : (Object) number;
              }
              return key instanceof byte[] ? notUtf8("other" + number) : "other" + number;
            })
        .toList();
  }

  static boolean hasLoneSurrogate(Object key) {
    return key instanceof String text
        && text.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE);
  }

  static boolean hasSurrogatePair(Object key) {
    return key instanceof String text
        && text.codePoints().anyMatch(Character::isSupplementaryCodePoint);
  }

  private static byte[] notUtf8(Object text) {
    return text.toString().getBytes(StandardCharsets.UTF_16BE);
  }

  private static List<Object> strings(int count) {
    var keys = new ArrayList<Object>();
    for (int length : LENGTHS) {
      keys.addAll(List.of("a".repeat(length), "用".repeat(length), "😀".repeat(length / 2)));
    }
    IntStream.rangeClosed(0, 0x100).forEach(unit -> keys.add("a" + (char) unit));
    for (int unit : new int[] {0, 0x7FF, 0x800, 0x2028, 0xD800, 0xDFFF, 0xFEFF, 0xFFFD, 0xFFFF}) {
      String text = String.valueOf((char) unit);
      keys.addAll(List.of(text, text + text, text + "z", "z" + text, text + "😀", "😀" + text));
    }
    var random = new Random(1);
    while (keys.size() < count) {
      int length = 1 + random.nextInt(40);
      keys.add(
          switch (keys.size() % 8) {
            case 0 -> Long.toString(random.nextLong() >> random.nextInt(40));
            case 1 -> "用户:" + text(random, length, 0x4E00, 0xA000);
            case 2 -> keys.size() + text(random, length, 0x1F600, 0x1F650);
            case 3 -> "https://example.com/" + text(random, 10 * length, 'a', 'z');
            case 4 -> keys.size() + "\0" + text(random, length, 0, 0x180);
            case 5 -> text(random, length, 0xD000, 0xE800);
            case 6 -> text(random, length, 0, 0x20000);
            default -> "user:" + keys.size();
          });
    }
    return keys;
  }

  private static String text(Random random, int length, int from, int to) {
    return new String(random.ints(length, from, to).toArray(), 0, length);
  }

  private static List<Long> numbers(int count, int bits) {
    var numbers = new ArrayList<Long>();
    for (int power = 0; power < bits; power++) {
      for (int step = -3; step <= 3; step++) {
        numbers.addAll(List.of((1L << power) + step, step - (1L << power)));
      }
    }
    var random = new Random(1);
    while (numbers.size() < count) {
      numbers.add(random.nextLong() >> 64 - bits + random.nextInt(bits - 8));
    }
    return numbers;
  }
}
