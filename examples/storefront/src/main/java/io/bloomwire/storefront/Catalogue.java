package io.bloomwire.storefront;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.json.JsonMapper;

/** Finds products: in the filter first, then in the cache, then in the database. */
@Component
class Catalogue {
  private static final Duration CACHE_TTL = Duration.ofMinutes(10);

  private final ProductFilter filter;
  private final StringRedisTemplate redis;
  private final JdbcClient database;
  private final JsonMapper json;
  private final LongAdder databaseReads = new LongAdder();

  Catalogue(ProductFilter filter, StringRedisTemplate redis, JdbcClient database, JsonMapper json) {
    this.filter = filter;
    this.redis = redis;
    this.database = database;
    this.json = json;
  }

  /** Those that exist, in the order given. */
  List<Product> findAll(List<Long> ids) {
    return filter
        .screen(ids)
        .map(likely -> likely.stream().map(this::fromCache))
        // Redis may be down altogether, so the cache is passed over too.
        .orElseGet(() -> ids.stream().map(this::fromDatabase))
        .flatMap(Optional::stream)
        .toList();
  }

  Product require(long id) {
    return findAll(List.of(id)).stream()
        .findAny()
        .orElseThrow(
            () ->
                new ResponseStatusException(
                    HttpStatus.NOT_FOUND, "There is no product " + id + "."));
  }

  /**
   * The row comes first, so that any rebuild finds it, and is listed last, so that a crash leaves
   * no product on sale that the filter would turn away.
   */
  Product add(String name, int cents, int stock) {
    long id =
        database
            .sql(
                """
                SELECT id FROM FINAL TABLE (
                  INSERT INTO products (name, cents, stock, listed) VALUES (?, ?, ?, FALSE))
                """)
            .params(name, cents, stock)
            .query(Long.class)
            .single();
    filter.add(id);
    database.sql("UPDATE products SET listed = TRUE WHERE id = ?").param(id).update();
    return new Product(id, name, cents);
  }

  /** How many look-ups of this instance reached the database. */
  long databaseReads() {
    return databaseReads.sum();
  }

  private Optional<Product> fromCache(long id) {
    String key = "product:" + id;
    Optional<String> cached = ifRedisAllows(() -> redis.opsForValue().get(key));
    if (cached.isPresent()) {
      return Optional.of(json.readValue(cached.get(), Product.class));
    }
    Optional<Product> product = fromDatabase(id);
    product
        .map(json::writeValueAsString)
        .ifPresent(
            text -> ifRedisAllows(() -> redis.opsForValue().setIfAbsent(key, text, CACHE_TTL)));
    return product;
  }

  /** A Redis that is full or has just failed costs a database read, and not the answer. */
  private static <T> Optional<T> ifRedisAllows(Supplier<T> call) {
    try {
      return Optional.ofNullable(call.get());
    } catch (DataAccessException fault) {
      return Optional.empty();
    }
  }

  private Optional<Product> fromDatabase(long id) {
    databaseReads.increment();
    return database
        .sql("SELECT id, name, cents FROM products WHERE id = ? AND listed")
        .param(id)
        .query(Product.class)
        .optional();
  }
}
