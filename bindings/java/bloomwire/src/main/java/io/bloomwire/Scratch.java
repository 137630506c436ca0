package io.bloomwire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;

/**
 * Native memory through which one key crosses, which spares the library a call back into the JVM.
 * Each belongs to a slot of {@link Handle}, so virtual threads need none of their own.
 */
final class Scratch {
  /** The longest key, in chars or bytes. */
  static final int LIMIT = 512;

  /** Two for a char, and up to three for its UTF-8, which the library writes after the chars. */
  private static final int BYTES_A_CHAR = 5;

  /** The library stores whole vectors, and they are fastest at multiples of their size. */
  private static final int VECTOR = 64;

  private static final Scratch[] OF_SLOT = new Scratch[Handle.SLOTS];

  private final char[] units = new char[LIMIT];
  private final byte[] narrow = new byte[LIMIT];
  private final ByteBuffer bytes =
      ByteBuffer.allocateDirect(LIMIT * BYTES_A_CHAR + 2 * VECTOR)
          .alignedSlice(VECTOR)
          .order(ByteOrder.nativeOrder());
  private final CharBuffer chars = bytes.asCharBuffer();
  private final long address = Native.address(bytes);

  private Scratch() {}

  /** The caller must hold the slot. */
  static Scratch of(int slot) {
    if (OF_SLOT[slot] == null) {
      OF_SLOT[slot] = new Scratch();
    }
    return OF_SLOT[slot];
  }

  /** Copies the key in, and gives its address. */
  long put(String key) {
    key.getChars(0, key.length(), units, 0);
    chars.clear().put(units, 0, key.length());
    return address;
  }

  long put(byte[] key) {
    bytes.clear().put(key);
    return address;
  }

  long putLatin1(String key) {
    Latin1.copy(key, narrow, 0);
    bytes.clear().put(narrow, 0, key.length());
    return address;
  }
}
