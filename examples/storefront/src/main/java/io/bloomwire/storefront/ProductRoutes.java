package io.bloomwire.storefront;

import io.bloomwire.spring.NoRepeatSubmit;
import java.util.List;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.util.DigestUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The catalogue and its filter over HTTP. */
@RestController
class ProductRoutes {
  private static final int MOST_IDS = 500;

  private final Catalogue catalogue;
  private final ProductFilter filter;
  private final JdbcClient database;

  record Offer(String name, Integer cents, Integer stock) {}

  record Stocked(long id, String name, int cents, int stock) {}

  /** The rate is null while the filter is lost. */
  record Status(long databaseReads, Double errorRate) {}

  ProductRoutes(Catalogue catalogue, ProductFilter filter, JdbcClient database) {
    this.catalogue = catalogue;
    this.filter = filter;
    this.database = database;
  }

  @GetMapping("/api/products/{id}")
  Product one(@PathVariable long id) {
    return catalogue.require(id);
  }

  @GetMapping("/api/products")
  List<Product> many(@RequestParam List<Long> ids) {
    Input.check(
        ids.size() <= MOST_IDS && !ids.contains(null),
        "Give up to " + MOST_IDS + " product numbers.");
    return catalogue.findAll(ids);
  }

  @GetMapping("/api/shelf")
  List<Stocked> shelf() {
    return database
        .sql(
            """
            SELECT id, name, cents, stock FROM products
            WHERE on_shelf AND listed ORDER BY id DESC LIMIT 24
            """)
        .query(Stocked.class)
        .list();
  }

  @PostMapping("/api/products")
  @ResponseStatus(HttpStatus.CREATED)
  @NoRepeatSubmit
  Product sell(Shopper me, @RequestBody Offer offer) {
    if (!me.verified()) {
      throw new ResponseStatusException(HttpStatus.FORBIDDEN, "Verify an e-mail address to sell.");
    }
    return catalogue.add(
        Input.text("A product's name", offer.name(), 60),
        Input.number("The price in cents", offer.cents(), 1, 1_000_000),
        Input.number("The stock", offer.stock(), 1, 10_000));
  }

  /** With a tag, refreshing a snapshot that has not changed costs an empty reply. */
  @GetMapping("/api/products.bloom")
  ResponseEntity<byte[]> snapshot() {
    byte[] bytes =
        filter
            .snapshot()
            .orElseThrow(
                () ->
                    new ResponseStatusException(
                        HttpStatus.SERVICE_UNAVAILABLE, "The filter is being rebuilt."));
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_OCTET_STREAM)
        .cacheControl(CacheControl.noCache())
        .eTag(DigestUtils.md5DigestAsHex(bytes))
        .body(bytes);
  }

  @GetMapping("/api/status")
  Status status() {
    return new Status(catalogue.databaseReads(), filter.errorRate().orElse(null));
  }
}
