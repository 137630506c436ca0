package io.bloomwire;

/** A failure for which Java has no exception of its own. */
public class BloomwireException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The classes of failure. */
  public enum Kind {
    /** The system refused the memory, or the result is too large for an array. */
    OUT_OF_MEMORY,
    /** Two filters differ in shape or seed, so they cannot be combined. */
    INCOMPATIBLE,
    /** The data is not a whole, undamaged filter. */
    FORMAT,
    /** The data is a filter that this version cannot read. */
    UNSUPPORTED,
    /** The filter is a mapped file, and cannot be changed. */
    READ_ONLY,
    /** See {@link RedisFilterException.Missing}. */
    MISSING,
    /** See {@link RedisFilterException.Replaced}. */
    REPLACED,
    /** See {@link RedisFilterException.Foreign}. */
    FOREIGN,
    /** See {@link RedisFilterException.Busy}. */
    BUSY,
    /** See {@link RedisFilterException.Full}. */
    FULL,
    /** See {@link RedisFilterException.Replica}. */
    REPLICA,
    /** See {@link RedisFilterException.Denied}. */
    DENIED,
    /** See {@link RedisFilterException.Failed}. */
    FAILED,
    /** See {@link RedisFilterException.ClaimLost}. */
    CLAIM_LOST,
    /** Bloomwire hit a bug of its own. */
    INTERNAL
  }

  /** The class of this failure. */
  private final Kind kind;

  BloomwireException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  /** {@return the class of this failure} */
  public Kind kind() {
    return kind;
  }
}
