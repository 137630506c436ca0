package io.bloomwire.spring;

import io.bloomwire.BloomwireException;
import io.bloomwire.Claim;
import io.bloomwire.Guard;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Claims keys, renews them while their handlers run, and settles them as soon as Redis allows.
 * Calls run on threads of their own, because Lettuce waits a minute for a server that is down.
 */
final class Leases implements AutoCloseable {
  private static final Log LOG = LogFactory.getLog(Leases.class);
  private static final int THREADS = 64;

  private final Guard guard;
  private final Duration length;
  private final long timeoutMillis;
  private final ThreadPoolExecutor calls;
  private final ScheduledThreadPoolExecutor timer;

  /** Unsettled leases, which keep repeats out even after an outage has let them end in Redis. */
  private final Map<List<String>, Lease> held = new ConcurrentHashMap<>();

  Leases(Guard guard, Duration length, Duration timeout) {
    this.guard = guard;
    this.length = length;
    timeoutMillis = timeout.toMillis();
    var threads = new Daemons("bloomwire-guard-");
    calls =
        new ThreadPoolExecutor(
            THREADS, THREADS, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), threads);
    calls.allowCoreThreadTimeOut(true);
    timer = new ScheduledThreadPoolExecutor(1, threads);
    timer.setRemoveOnCancelPolicy(true);
  }

  /** What a claim found, with the result if that is DONE and the lease if it is ACQUIRED. */
  record Answer(Claim.Status status, byte[] result, Lease lease) {}

  Answer claim(List<String> key, List<String> fingerprint) throws Refusal {
    Lease holder = held.get(key);
    if (holder != null) {
      boolean isSame = holder.fingerprint.equals(fingerprint);
      return new Answer(isSame ? Claim.Status.IN_PROGRESS : Claim.Status.CONFLICT, null, null);
    }
    Claim claim = ask(key, fingerprint);
    return new Answer(
        claim.status(),
        claim.isDone() ? claim.result() : null,
        claim.isAcquired() ? new Lease(key, fingerprint, claim) : null);
  }

  private Claim ask(List<String> key, List<String> fingerprint) throws Refusal {
    var answer = new CompletableFuture<Claim>();
    calls.execute(
        () -> {
          try {
            Claim claim = answer.isDone() ? null : guard.claim(key, fingerprint, length);
            if (claim != null && !answer.complete(claim) && claim.isAcquired()) {
              claim.release(); // Its request got 503, and the retry should run.
            }
          } catch (RuntimeException error) {
            answer.completeExceptionally(error);
          }
        });
    try {
      return await(answer);
    } catch (CompletionException error) {
      LOG.warn("Refused a request, as the guard failed: " + error.getCause());
      throw Refusal.temporary(503, "The request was not run, as repeats cannot be checked now.");
    }
  }

  private <T> T await(CompletableFuture<T> call) {
    return call.orTimeout(timeoutMillis, TimeUnit.MILLISECONDS).join();
  }

  @Override
  public void close() {
    timer.shutdownNow();
    calls.shutdown();
  }

  /** An acquired claim, which is kept alive until it is settled. */
  final class Lease {
    private final List<String> key;
    private final List<String> fingerprint;
    private final AtomicBoolean isRenewing = new AtomicBoolean();
    private volatile Future<?> renewals;
    private volatile Consumer<Claim> ending;
    private Claim claim;
    private boolean isOver;

    private Lease(List<String> key, List<String> fingerprint, Claim claim) {
      this.key = key;
      this.fingerprint = fingerprint;
      this.claim = claim;
      held.put(key, this);
      // Often, as this is also how soon a claim is won back from a Redis that has restarted.
      long period = Math.min(length.toMillis() / 4, 2000);
      renewals = timer.scheduleAtFixedRate(this::renew, period, period, TimeUnit.MILLISECONDS);
    }

    void release() {
      end(Claim::release);
    }

    void complete(byte[] result, Duration keep) {
      long start = System.nanoTime();
      end(
          owned -> {
            Duration left = keep.minusNanos(System.nanoTime() - start);
            if (left.toMillis() < 1) {
              owned.release();
            } else {
              owned.complete(result, left);
            }
          });
    }

    /** Never throws, since the handler's own response must reach the client. */
    private void end(Consumer<Claim> how) {
      ending = how;
      try {
        await(CompletableFuture.runAsync(this::step, calls));
      } catch (RuntimeException error) {
        LOG.warn("A request's outcome is not stored yet, and will be tried again: " + error);
      }
    }

    private void renew() {
      if (isRenewing.compareAndSet(false, true)) {
        CompletableFuture.runAsync(this::step, calls)
            .whenComplete(
                (nothing, error) -> {
                  isRenewing.set(false);
                  if (error != null) {
                    LOG.warn("Could not renew or settle a claim: " + error.getCause());
                  }
                });
      }
    }

    private synchronized void step() {
      if (isOver) {
        return;
      }
      try {
        extendOrEnd();
      } catch (BloomwireException error) {
        if (error.kind() != BloomwireException.Kind.CLAIM_LOST) {
          // A full Redis refuses a result and still renews a lease.
          if (ending != null) {
            claim.extend(length);
          }
          throw error;
        }
        winBack();
      }
    }

    private void winBack() {
      Claim again = guard.claim(key, fingerprint, length);
      if (again.isAcquired()) {
        claim = again;
        extendOrEnd();
      } else {
        LOG.warn("A request lost its lease to a repeat, so its handler may have run twice");
        stop();
      }
    }

    private void extendOrEnd() {
      if (ending == null) {
        claim.extend(length);
      } else {
        ending.accept(claim);
        stop();
      }
    }

    private void stop() {
      isOver = true;
      held.remove(key, this);
      renewals.cancel(false);
    }
  }
}
