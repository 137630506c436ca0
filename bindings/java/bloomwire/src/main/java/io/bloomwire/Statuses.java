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
  private static final int MISSING = -10;
  private static final int REPLACED = -11;
  private static final int FOREIGN = -12;
  private static final int BUSY = -13;
  private static final int FULL = -14;
  private static final int REPLICA = -15;
  private static final int DENIED = -16;
  private static final int FAILED = -17;
  private static final int CLAIM_LOST = -18;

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
      case MISSING:
        throw new RedisFilterException.Missing(message);
      case REPLACED:
        throw new RedisFilterException.Replaced(message);
      case FOREIGN:
        throw new RedisFilterException.Foreign(message);
      case BUSY:
        throw new RedisFilterException.Busy(message);
      case FULL:
        throw new RedisFilterException.Full(message);
      case REPLICA:
        throw new RedisFilterException.Replica(message);
      case DENIED:
        throw new RedisFilterException.Denied(message);
      case FAILED:
        throw new RedisFilterException.Failed(message);
      case CLAIM_LOST:
        throw new RedisFilterException.ClaimLost(message);
      default:
        throw new BloomwireException(Kind.INTERNAL, message);
    }
  }
}
