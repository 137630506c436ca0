package io.bloomwire.storefront;

import io.bloomwire.RedisFilter;
import io.bloomwire.RedisFilterException;
import io.bloomwire.spring.RedisFilters;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The filter of product ids. A fault never reads as "absent", and starts a rebuild. */
@Component
class ProductFilter {
  private static final Logger LOG = LoggerFactory.getLogger(ProductFilter.class);
  private static final String NAME = "products";

  private final RedisFilters filters;
  private final AtomicBoolean rebuilding = new AtomicBoolean();

  ProductFilter(RedisFilters filters) {
    this.filters = filters;
  }

  /** The ids that may exist, or nothing if the filter cannot say. */
  Optional<List<Long>> screen(List<Long> ids) {
    return read(filter -> filter.containsMany(ids))
        .map(
            maybe ->
                IntStream.range(0, ids.size()).filter(at -> maybe[at]).mapToObj(ids::get).toList());
  }

  Optional<byte[]> snapshot() {
    return read(
        filter -> {
          try (var copy = filter.snapshot()) {
            return copy.toBytes();
          }
        });
  }

  Optional<Double> errorRate() {
    return read(filter -> filter.stats().currentErrorRate());
  }

  /** Call it once the id is in the database. */
  void add(long id) {
    try {
      filters.get(NAME).add(id);
    } catch (RedisFilterException.Missing | RedisFilterException.Replaced lost) {
      // A rebuild that is under way may have read the database too early for this id.
      filters.reopen(NAME).add(id);
    }
  }

  private <T> Optional<T> read(Function<RedisFilter, T> call) {
    try {
      return Optional.of(call.apply(filters.get(NAME)));
    } catch (RedisFilterException fault) {
      if (rebuilding.compareAndSet(false, true)) {
        LOG.warn("Look-ups go to the database until the filter is back: {}", fault.getMessage());
        CompletableFuture.runAsync(this::rebuild);
      }
      return Optional.empty();
    }
  }

  private void rebuild() {
    try {
      filters.reopen(NAME);
      LOG.info("The filter is back");
      rebuilding.set(false);
    } catch (RuntimeException fault) {
      LOG.warn("The filter could not be rebuilt: {}", fault.getMessage());
      // A pause, so that an outage does not cost an attempt for every look-up.
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> rebuilding.set(false));
    }
  }
}
