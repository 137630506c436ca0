package io.bloomwire;

/**
 * A failed call on a filter in Redis or on a {@link Guard}, which never stands for an answer. If
 * the client threw, its exception is the cause.
 */
public abstract class RedisFilterException extends BloomwireException {
  private static final long serialVersionUID = 1;

  RedisFilterException(Kind kind, String message) {
    super(kind, message);
  }

  /** The filter, or a shard of it, was never created, or expired, or was deleted or evicted. */
  public static final class Missing extends RedisFilterException {
    private static final long serialVersionUID = 1;

    Missing(String message) {
      super(Kind.MISSING, message);
    }
  }

  /** The name now holds another filter than the one that was opened. */
  public static final class Replaced extends RedisFilterException {
    private static final long serialVersionUID = 1;

    Replaced(String message) {
      super(Kind.REPLACED, message);
    }
  }

  /** The key holds something that is not this filter, and was left alone. */
  public static final class Foreign extends RedisFilterException {
    private static final long serialVersionUID = 1;

    Foreign(String message) {
      super(Kind.FOREIGN, message);
    }
  }

  /** A rebuild or publish is in the way, or was cut short. Trying again later may work. */
  public static final class Busy extends RedisFilterException {
    private static final long serialVersionUID = 1;

    Busy(String message) {
      super(Kind.BUSY, message);
    }
  }

  /** The server is out of memory, or a local guard is at its limit. */
  public static final class Full extends RedisFilterException {
    private static final long serialVersionUID = 1;

    Full(String message) {
      super(Kind.FULL, message);
    }
  }

  /** The server is a read-only replica. */
  public static final class Replica extends RedisFilterException {
    private static final long serialVersionUID = 1;

    Replica(String message) {
      super(Kind.REPLICA, message);
    }
  }

  /** The server's ACL denies a script, command or key. */
  public static final class Denied extends RedisFilterException {
    private static final long serialVersionUID = 1;

    Denied(String message) {
      super(Kind.DENIED, message);
    }
  }

  /** A claim was never acquired, or has ended, or its lease has run out. */
  public static final class ClaimLost extends RedisFilterException {
    private static final long serialVersionUID = 1;

    ClaimLost(String message) {
      super(Kind.CLAIM_LOST, message);
    }
  }

  /** The client, the connection or the server failed in another way. */
  public static final class Failed extends RedisFilterException {
    private static final long serialVersionUID = 1;

    Failed(String message) {
      super(Kind.FAILED, message);
    }
  }
}
