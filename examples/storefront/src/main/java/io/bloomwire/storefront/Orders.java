package io.bloomwire.storefront;

import io.bloomwire.spring.Idempotent;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Checkout: once for each idempotency key, and under a lock on the stock. */
@RestController
class Orders {
  private static final int MOST_LINES = 100;

  private final Catalogue catalogue;
  private final Carts carts;
  private final StockLocks locks;
  private final JdbcClient database;
  private final TransactionTemplate transaction;

  /** The quantity of each product as the shopper saw it, which another tab cannot change. */
  record Purchase(TreeMap<Long, Integer> items) {}

  record Order(long id, long cents) {}

  Orders(
      Catalogue catalogue,
      Carts carts,
      StockLocks locks,
      JdbcClient database,
      TransactionTemplate transaction) {
    this.catalogue = catalogue;
    this.carts = carts;
    this.locks = locks;
    this.database = database;
    this.transaction = transaction;
  }

  @PostMapping("/api/orders")
  @ResponseStatus(HttpStatus.CREATED)
  @Idempotent
  Order checkout(
      Shopper me, @RequestHeader("Idempotency-Key") String key, @RequestBody Purchase purchase) {
    TreeMap<Long, Integer> items = purchase.items();
    Input.number("The number of products", items == null ? 0 : items.size(), 1, MOST_LINES);
    var lines = new ArrayList<Carts.Line>();
    items.forEach(
        (id, quantity) ->
            lines.add(
                new Carts.Line(
                    catalogue.require(id),
                    Input.number("A quantity", quantity, 1, Carts.MOST_OF_ONE))));
    // Quoted or bare, it is one key.
    String bareKey = key.replaceAll("^\"(.*)\"$", "$1");
    Order order =
        locks.holding(
            items.navigableKeySet(),
            () -> transaction.execute(status -> place(me, bareKey, lines)));
    carts.remove(me, items.keySet());
    return order;
  }

  @GetMapping("/api/orders")
  List<Order> mine(Shopper me) {
    return database
        .sql("SELECT id, cents FROM orders WHERE shopper = ? ORDER BY id DESC")
        .param(me.id())
        .query(Order.class)
        .list();
  }

  private Order place(Shopper shopper, String key, List<Carts.Line> lines) {
    long cents =
        lines.stream().mapToLong(line -> (long) line.product().cents() * line.quantity()).sum();
    long id;
    try {
      id =
          database
              .sql(
                  """
                  SELECT id FROM FINAL TABLE (
                    INSERT INTO orders (shopper, request_key, cents) VALUES (?, ?, ?))
                  """)
              .params(shopper.id(), key, cents)
              .query(Long.class)
              .single();
    } catch (DuplicateKeyException repeat) {
      throw new ResponseStatusException(HttpStatus.CONFLICT, "That order was already placed.");
    }
    lines.forEach(line -> take(id, line.product(), line.quantity()));
    return new Order(id, cents);
  }

  /** The table's own check keeps stock from going below zero if a lease runs out. */
  private void take(long order, Product product, int quantity) {
    int stock =
        database
            .sql("SELECT stock FROM products WHERE id = ?")
            .param(product.id())
            .query(Integer.class)
            .single();
    if (stock < quantity) {
      throw new ResponseStatusException(
          HttpStatus.CONFLICT, product.name() + ": " + stock + " left in stock.");
    }
    database
        .sql("UPDATE products SET stock = stock - ? WHERE id = ?")
        .params(quantity, product.id())
        .update();
    database
        .sql("INSERT INTO order_lines VALUES (?, ?, ?)")
        .params(order, product.id(), quantity)
        .update();
  }
}
