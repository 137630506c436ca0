package io.bloomwire;

import io.bloomwire.BloomwireException.Kind;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Turns the statuses of bloomwire.h into exceptions. */
final class Statuses {
  private static final int INVALID_ARGUMENT = -1;
  private static final int OUT_OF_MEMORY = -2;
  private static final int INCOMPATIBLE = -3;
  private static final int FORMAT = -4;
  private static final int UNSUPPORTED = -5;
  private static final int READ_ONLY = -6;
  private static final int IO = -7;

  private Statuses() {}

  /** The native library calls this, on the thread that failed. */
  static void raise(int status, byte[] utf8) throws IOException {
    String message = new String(utf8, StandardCharsets.UTF_8);
    switch (status) {
      case INVALID_ARGUMENT:
        throw new IllegalArgumentException(message);
      case IO:
        throw new IOException(message);
      case OUT_OF_MEMORY:
        throw new BloomwireException(Kind.OUT_OF_MEMORY, message);
      case INCOMPATIBLE:
        throw new BloomwireException(Kind.INCOMPATIBLE, message);
      case FORMAT:
        throw new BloomwireException(Kind.FORMAT, message);
      case UNSUPPORTED:
        throw new BloomwireException(Kind.UNSUPPORTED, message);
      case READ_ONLY:
        throw new BloomwireException(Kind.READ_ONLY, message);
      default:
        throw new BloomwireException(Kind.INTERNAL, message);
    }
  }
}
