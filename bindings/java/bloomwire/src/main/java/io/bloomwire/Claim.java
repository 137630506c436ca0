package io.bloomwire;

import java.time.Duration;
import java.util.Objects;

/**
 * What a caller found when it claimed a key of a {@link Guard}. Only the owner may extend, complete
 * or release it, from any thread: for anyone else those throw {@link
 * RedisFilterException.ClaimLost}.
 */
public final class Claim implements AutoCloseable {
  /** What can be found. */
  public enum Status {
    /** The caller owns the key until it completes or releases it, or its lease ends. */
    ACQUIRED,
    /** Another caller owns it. */
    IN_PROGRESS,
    /** An owner has completed it. */
    DONE,
    /** It is owned or done under another fingerprint. */
    CONFLICT
  }

  /** In the order of bloomwire.h, which counts them from 1. */
  private static final Status[] STATES = Status.values();

  private final Guard guard;
  private final Status status;
  private final byte[] ticket;
  private final byte[] result;

  /** False once the claim is known to have ended. */
  private volatile boolean owned;

  /** Reads a finished operation. */
  Claim(Guard guard, long operation) {
    this.guard = guard;
    status = STATES[Native.claimState(operation) - 1];
    owned = status == Status.ACQUIRED;
    ticket = owned ? Native.claimTicket(operation) : null;
    result = status == Status.DONE ? Native.claimResult(operation) : null;
  }

  /** {@return what was found, which later calls do not change} */
  public Status status() {
    return status;
  }

  /** {@return whether the caller got the key, and should do the work} */
  public boolean isAcquired() {
    return status == Status.ACQUIRED;
  }

  /** {@return whether another caller owns the key} */
  public boolean isInProgress() {
    return status == Status.IN_PROGRESS;
  }

  /** {@return whether an owner had completed the key} */
  public boolean isDone() {
    return status == Status.DONE;
  }

  /** {@return whether the key is owned or done under another fingerprint} */
  public boolean isConflict() {
    return status == Status.CONFLICT;
  }

  /**
   * {@return a copy of what the owner completed the key with}
   *
   * @throws IllegalStateException unless the status is {@link Status#DONE}
   */
  public byte[] result() {
    if (result == null) {
      throw new IllegalStateException("only a DONE claim has a result, and this is " + status);
    }
    return result.clone();
  }

  /** Makes the lease end 30 seconds from now. */
  public void extend() {
    extend(Guard.DEFAULT_LEASE);
  }

  /**
   * Moves the end of the lease.
   *
   * @param lease its length from now
   */
  public void extend(Duration lease) {
    double seconds = RedisFilter.seconds("lease", lease);
    asOwner(self -> Native.guardExtend(self, ticket, seconds));
  }

  /** Ends the claim as done for 24 hours, with an empty result. */
  public void complete() {
    complete(new byte[0]);
  }

  /**
   * Ends the claim as done for 24 hours.
   *
   * @param result text for later callers, who get it as UTF-8
   */
  public void complete(String result) {
    complete(result, Guard.DEFAULT_KEEP);
  }

  /**
   * Ends the claim as done.
   *
   * @param result text for later callers, who get it as UTF-8
   * @param keep how long they get it
   */
  public void complete(String result, Duration keep) {
    complete(Native.utf8("result", result), keep);
  }

  /**
   * Ends the claim as done for 24 hours.
   *
   * @param result up to 16 MiB for later callers
   */
  public void complete(byte[] result) {
    complete(result, Guard.DEFAULT_KEEP);
  }

  /**
   * Ends the claim as done.
   *
   * @param result up to 16 MiB for later callers
   * @param keep how long they get it
   */
  public void complete(byte[] result, Duration keep) {
    Objects.requireNonNull(result, "result");
    double seconds = RedisFilter.seconds("keep", keep);
    asOwner(self -> Native.guardComplete(self, ticket, result, result.length, seconds));
    owned = false;
  }

  /** Ends the claim, so that the next caller acquires the key. */
  public void release() {
    asOwner(self -> Native.guardRelease(self, ticket));
    owned = false;
  }

  /**
   * Releases a claim that was acquired and has not ended, and does nothing for any other.
   *
   * @throws RedisFilterException.ClaimLost if the lease ran out, and no earlier call has said so
   */
  @Override
  public void close() {
    if (owned) {
      release();
    }
  }

  private void asOwner(Handle.Call<Long, RuntimeException> start) {
    if (!owned) {
      throw new RedisFilterException.ClaimLost(
          isAcquired()
              ? "the claim has already been completed, released or lost"
              : "the claim was never acquired: it is " + status);
    }
    // Interrupted work must still be able to end its claim, and a client would refuse to wait.
    boolean interrupted = Thread.interrupted();
    try {
      guard.call(start, done -> null);
    } catch (RedisFilterException.ClaimLost lost) {
      owned = false;
      throw lost;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public String toString() {
    return "Claim[" + status + "]";
  }
}
