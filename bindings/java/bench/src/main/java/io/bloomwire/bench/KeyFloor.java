package io.bloomwire.bench;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * The least that a native filter does for a key: copy it out of its string, reach random cache
 * lines of a bitmap, and make an empty JNI call. It hashes nothing, and its answers mean nothing.
 */
final class KeyFloor implements Contender {
  static final String NAME = "floor: copy, probe and call";

  private static final MethodHandle EMPTY_CALL = emptyCall();
  private static final long SCATTER = 0x9E3779B97F4A7C15L;
  private static final int WORDS_A_LINE = 8;
  private static final int LONGEST_KEY = 1 << 13;

  private final long[] bitmap;
  private final int lines;
  private final boolean callsEachKey;
  private final byte[] narrow = new byte[LONGEST_KEY];
  private final char[] units = new char[LONGEST_KEY];

  /** A present key has this many {@code lines}. An absent one needs only its first. */
  KeyFloor(long[] bitmap, int lines, boolean callsEachKey) {
    this.bitmap = bitmap;
    this.lines = lines;
    this.callsEachKey = callsEachKey;
  }

  @Override
  public void add(Keys keys) {
    visit(keys, true);
  }

  @Override
  public int lookUp(Keys keys) {
    return visit(keys, false);
  }

  private int visit(Keys keys, boolean add) {
    int sum = 0;
    int index = 0;
    for (String key : keys.texts) {
      sum += probe(copy(key, keys.wide) + ((long) index << Character.SIZE), add, index++);
    }
    for (long key : keys.numbers) {
      sum += probe(key, add, index++);
    }
    return sum;
  }

  /** Gives the last char, so that the probe waits for the copy as a hash would. */
  @SuppressWarnings("deprecation") // The fastest copy of a string of single bytes.
  private int copy(String key, boolean wide) {
    int last = key.length() - 1;
    if (wide) {
      key.getChars(0, key.length(), units, 0);
      return units[last];
    }
    key.getBytes(0, key.length(), narrow, 0);
    return narrow[last];
  }

  private int probe(long key, boolean add, int index) {
    long seen = 0;
    long place = key;
    for (int left = add || index % 2 == 0 ? lines : 1; left > 0; left--) {
      place = (place + 1) * SCATTER;
      int word = (int) ((place >>> 32) * (bitmap.length / WORDS_A_LINE) >>> 32) * WORDS_A_LINE;
      seen |= bitmap[word];
      if (add) {
        bitmap[word] |= place;
      }
    }
    try {
      return (int) seen + (callsEachKey ? (int) EMPTY_CALL.invokeExact() : 0);
    } catch (Throwable failure) {
      throw new AssertionError(failure);
    }
  }

  @Override
  public void clear() {}

  @Override
  public long bits() {
    return (long) bitmap.length * Long.SIZE;
  }

  private static MethodHandle emptyCall() {
    try {
      Class<?> bridge = Class.forName("io.bloomwire.Native");
      return MethodHandles.privateLookupIn(bridge, MethodHandles.lookup())
          .findStatic(bridge, "revision", MethodType.methodType(int.class));
    } catch (ReflectiveOperationException failure) {
      throw new AssertionError(failure);
    }
  }
}
