package io.bloomwire;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/**
 * The lifetime of a native object, which is freed only when no call is using it.
 *
 * <p>A call announces itself and then reads {@code closed}. Closing does the reverse, and both are
 * sequentially consistent, so either the call fails or the close waits for it. A quick call
 * announces itself in a slot with a cache line of its own, so readers share nothing that they
 * write. Slow calls, and those that find no free slot, are counted. No caller's code may run during
 * either.
 */
final class Handle {
  static final int SLOTS = 256;
  static final int NO_SLOT = -1;

  /** Longs between two slots: two cache lines, since processors fetch them in pairs. */
  private static final int STRIDE = 16;

  private static final int PROBES = 4;
  private static final long WAIT_NANOS = 50_000;
  private static final AtomicLongArray IN_USE = new AtomicLongArray((SLOTS + 1) * STRIDE);
  private static final Cleaner CLEANER = Cleaner.create();

  /** A use of the native object. */
  interface Call<T, E extends Exception> {
    T apply(long address) throws E;
  }

  /** Valid only between {@link #enter} and {@link #exit}. */
  final long address;

  private final AtomicInteger counted = new AtomicInteger();
  private final Cleaner.Cleanable cleanable;
  private volatile boolean closed;

  Handle(long address, LongConsumer free) {
    this.address = address;
    cleanable = CLEANER.register(this, new Release(address, free));
  }

  /** Not a lambda, since a JVM's first one takes longer than all the rest of our start. */
  private static final class Release implements Runnable {
    private final long address;
    private final LongConsumer free;

    Release(long address, LongConsumer free) {
      this.address = address;
      this.free = free;
    }

    @Override
    public void run() {
      free.accept(address);
    }
  }

  /** Gives a slot that is the caller's alone until {@link #exit}, or {@link #NO_SLOT}. */
  int enter() {
    // Checked first too, so that callers who keep trying cannot hold up a close.
    requireOpen();
    int home = (int) Thread.currentThread().getId();
    int slot = home & (SLOTS - 1);
    return unlessClosed(claim(slot) ? slot : enterElsewhere(home));
  }

  private int enterElsewhere(int home) {
    for (int probe = 1; probe < PROBES; probe++) {
      int slot = (home + probe * (SLOTS / PROBES + 1)) & (SLOTS - 1);
      if (claim(slot)) {
        return slot;
      }
    }
    counted.incrementAndGet();
    return NO_SLOT;
  }

  private boolean claim(int slot) {
    return IN_USE.compareAndSet(index(slot), 0, address);
  }

  /** The first line is skipped, since every access reads the array's length from it. */
  private static int index(int slot) {
    return (slot + 1) * STRIDE;
  }

  private int unlessClosed(int slot) {
    if (closed) {
      exit(slot);
      throw closedError();
    }
    return slot;
  }

  void exit(int slot) {
    if (slot == NO_SLOT) {
      counted.decrementAndGet();
    } else {
      IN_USE.setRelease(index(slot), 0);
    }
    // Without this the Cleaner could run as soon as the address has been read.
    Reference.reachabilityFence(this);
  }

  /** Runs a call that may take long. */
  <T, E extends Exception> T use(Call<T, E> call) throws E {
    requireOpen();
    counted.incrementAndGet();
    unlessClosed(NO_SLOT);
    try {
      return call.apply(address);
    } finally {
      exit(NO_SLOT);
    }
  }

  void requireOpen() {
    if (closed) {
      throw closedError();
    }
  }

  boolean isClosed() {
    return closed;
  }

  private static IllegalStateException closedError() {
    return new IllegalStateException("the filter is closed");
  }

  /** Refuses new calls, waits for those that are running, and frees the object once. */
  synchronized void close() {
    // By now the address may belong to another object, whose calls are not ours to wait for.
    if (closed) {
      return;
    }
    closed = true;
    for (int slot = 0; slot < SLOTS; slot++) {
      while (IN_USE.get(index(slot)) == address) {
        LockSupport.parkNanos(WAIT_NANOS);
      }
    }
    while (counted.get() != 0) {
      LockSupport.parkNanos(WAIT_NANOS);
    }
    cleanable.clean();
  }
}
