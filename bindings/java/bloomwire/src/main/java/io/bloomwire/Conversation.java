package io.bloomwire;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Drives one operation of the library to its end, on the calling thread. */
final class Conversation {
  // These are in bloomwire.h.
  private static final int DONE = 0;
  private static final int SEND = 1;
  private static final int KEYS = 2;
  private static final int SOURCE_CHUNK = 8192;

  private final Adapter adapter;
  private final long operation;
  private final Supplier<? extends Iterable<?>> source;
  private final List<RuntimeException> failures = new ArrayList<>();
  private Iterator<?> keys;
  private int keysTaken;
  private boolean interrupted;

  /** Takes over the operation. The source is null unless the operation has one. */
  Conversation(Adapter adapter, long operation, Supplier<? extends Iterable<?>> source) {
    this.adapter = adapter;
    this.operation = operation;
    this.source = source;
  }

  /** Gives what {@code result} takes from the finished operation, and frees that. */
  <T> T run(LongFunction<T> result) {
    try {
      converse();
      return result.apply(operation);
    } finally {
      Native.freeOperation(operation);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void converse() {
    for (long[] step = next(); step[0] != DONE; step = next()) {
      if (step[0] == SEND) {
        send(Request.of(step));
      } else if (step[0] == KEYS) {
        readSource();
      } else {
        sleep(step[1]);
      }
    }
  }

  private long[] next() {
    try {
      return Native.step(operation);
    } catch (RedisFilterException error) {
      failures.stream()
          .filter(failure -> error.getMessage().contains(Failures.describe(failure)))
          .findFirst()
          .or(() -> failures.stream().findFirst())
          .ifPresent(error::initCause);
      throw error;
    }
  }

  private void send(List<Request> requests) {
    RuntimeException ofAll = null;
    try {
      adapter.send(requests);
    } catch (RuntimeException failure) {
      ofAll = failure;
    }
    holdInterrupt();
    for (int index = 0; index < requests.size(); index++) {
      Request request = requests.get(index);
      RuntimeException failure = request.failure == null ? ofAll : request.failure;
      if (request.reply != null || failure == null) {
        // The library refuses an empty reply as one that its scripts never give.
        byte[] reply = request.reply instanceof byte[] ? (byte[]) request.reply : new byte[0];
        Native.reply(operation, index, false, reply);
      } else {
        String text = Failures.describe(failure);
        if (!text.contains("NOSCRIPT")) {
          failures.add(failure);
        }
        Native.reply(operation, index, true, text.getBytes(StandardCharsets.UTF_8));
      }
    }
  }

  private void readSource() {
    Handle chunk = Batch.gathering(false);
    try {
      if (holdInterrupt()) {
        throw interruption(new InterruptedException());
      }
      if (keys == null) {
        keys = Objects.requireNonNull(source.get(), "the source gave null").iterator();
      }
      if (keys.hasNext()) {
        Batch.gather(chunk, keys, keysTaken, SOURCE_CHUNK);
        keysTaken += SOURCE_CHUNK;
        Native.giveKeys(operation, chunk.address);
      } else if (holdInterrupt()) {
        // A source may have ended early because of it.
        throw interruption(new InterruptedException());
      } else {
        Native.endKeys(operation, false);
      }
    } catch (Throwable failure) {
      cleanUp(failure);
      throw failure;
    } finally {
      chunk.close();
    }
  }

  private void cleanUp(Throwable sourceFailure) {
    holdInterrupt();
    Native.endKeys(operation, true);
    try {
      converse();
    } catch (RedisFilterException expected) {
      // It only says that the source failed, unless the client has failed too.
      if (expected.getCause() != null) {
        sourceFailure.addSuppressed(expected);
      }
    }
  }

  private void sleep(long millis) {
    try {
      if (holdInterrupt()) {
        throw new InterruptedException();
      }
      Thread.sleep(millis);
    } catch (InterruptedException cause) {
      interrupted = true;
      throw interruption(cause);
    }
  }

  /** Keeps an interrupt back until the end, since a client would refuse to clean up under it. */
  private boolean holdInterrupt() {
    interrupted |= Thread.interrupted();
    return interrupted;
  }

  private static RuntimeException interruption(InterruptedException cause) {
    var error = new RedisFilterException.Failed("the thread was interrupted");
    error.initCause(cause);
    return error;
  }
}
