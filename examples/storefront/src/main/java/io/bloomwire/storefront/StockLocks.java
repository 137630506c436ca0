package io.bloomwire.storefront;

import io.bloomwire.Claim;
import io.bloomwire.Guard;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** A claim that is released and never completed is a lock with a lease, across instances. */
@Component
class StockLocks {
  private static final Duration LEASE = Duration.ofSeconds(30);
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration PAUSE = Duration.ofMillis(25);

  private final Guard guard;

  StockLocks(Guard guard) {
    this.guard = guard;
  }

  /** Locks in ascending order, so that two checkouts never wait for each other. */
  <T> T holding(NavigableSet<Long> products, Supplier<T> work) {
    if (products.isEmpty()) {
      return work.get();
    }
    Claim lock = acquire(products.first());
    try (lock) {
      return holding(products.tailSet(products.first(), false), work);
    }
  }

  private Claim acquire(long product) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    do {
      Claim claim = guard.claim(List.of("stock", product), null, LEASE);
      if (claim.isAcquired()) {
        return claim;
      }
      claim.close();
      LockSupport.parkNanos(PAUSE.toNanos());
    } while (System.nanoTime() - deadline < 0);
    throw new ResponseStatusException(
        HttpStatus.SERVICE_UNAVAILABLE, "Others are buying this product. Try again.");
  }
}
