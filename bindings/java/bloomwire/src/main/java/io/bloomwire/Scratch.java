package io.bloomwire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;

/**
 * Native memory through which one key or a few cross, which spares the library its calls back into
 * the JVM. Each belongs to a slot of {@link Handle}, so virtual threads need none of their own.
 *
 * <p>The keys come first, and the library writes their UTF-8 after them. Last is a table with a
 * word for each key of a batch, after which the library writes the answers.
 */
final class Scratch {
  /** The most chars or bytes. */
  static final int LIMIT = 1 << 13;

  /** The most keys. */
  static final int KEYS = 64;

  /** Enough for most programs. A slot gets more only once it is needed. */
  private static final int USUAL = 1 << 10;

  /** Two for a char, and up to three for its UTF-8. */
  private static final int BYTES_A_CHAR = 5;

  /** The library stores whole vectors, and they are fastest at multiples of their size. */
  private static final int VECTOR = 64;

  private static final Scratch[] OF_SLOT = new Scratch[Handle.SLOTS];

  final long address;

  private final char[] units;
  private final byte[] narrow;
  private final ByteBuffer bytes;
  private final CharBuffer chars;
  private final int table;

  private Scratch(int length) {
    units = new char[length];
    narrow = new byte[length];
    table = length * BYTES_A_CHAR + 2 * VECTOR;
    bytes =
        ByteBuffer.allocateDirect(table + KEYS * (Long.BYTES + 1) + VECTOR)
            .alignedSlice(VECTOR)
            .order(ByteOrder.nativeOrder());
    chars = bytes.asCharBuffer();
    address = Native.address(bytes);
  }

  /** Has room for this many chars or bytes, up to the limit. The caller must hold the slot. */
  static Scratch of(int slot, int length) {
    Scratch scratch = OF_SLOT[slot];
    if (scratch == null || scratch.narrow.length < length) {
      scratch = new Scratch(length <= USUAL ? USUAL : LIMIT);
      OF_SLOT[slot] = scratch;
    }
    return scratch;
  }

  /** Copies the key in, and gives its address. */
  long put(String key) {
    key.getChars(0, key.length(), units, 0);
    return put(units, key.length());
  }

  long put(char[] data, int length) {
    chars.clear().put(data, 0, length);
    return address;
  }

  long put(byte[] data, int length) {
    bytes.clear().put(data, 0, length);
    return address;
  }

  long putLatin1(String key) {
    Latin1.copy(key, narrow, 0);
    return put(narrow, key.length());
  }

  long tableAddress() {
    return address + table;
  }

  /** The word is an integer key, or where another kind of key ends. */
  void putWord(int index, long word) {
    bytes.putLong(table + index * Long.BYTES, word);
  }

  void getAnswers(int count, boolean[] out, int at) {
    int first = table + count * Long.BYTES;
    for (int index = 0; index < count; index++) {
      out[at + index] = bytes.get(first + index) != 0;
    }
  }
}
