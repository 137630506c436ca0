package io.bloomwire.storefront;

import io.bloomwire.spring.RedisFilters;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.springframework.stereotype.Component;

/** The filter of product ids. It has no answer while the starter checks or refills it. */
@Component
class ProductFilter {
  private static final String NAME = "products";

  private final RedisFilters filters;

  ProductFilter(RedisFilters filters) {
    this.filters = filters;
  }

  /** The ids that may exist, or nothing if the filter cannot say. */
  Optional<List<Long>> screen(List<Long> ids) {
    return filters
        .ask(NAME, filter -> filter.containsMany(ids))
        .map(
            maybe ->
                IntStream.range(0, ids.size()).filter(at -> maybe[at]).mapToObj(ids::get).toList());
  }

  Optional<byte[]> snapshot() {
    return filters.ask(
        NAME,
        filter -> {
          try (var copy = filter.snapshot()) {
            return copy.toBytes();
          }
        });
  }

  Optional<Double> errorRate() {
    return filters.ask(NAME, filter -> filter.stats().currentErrorRate());
  }

  /** Call it once the id is in the database. */
  void add(long id) {
    filters.add(NAME, id);
  }
}
