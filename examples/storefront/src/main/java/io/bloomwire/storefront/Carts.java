package io.bloomwire.storefront;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.springframework.data.redis.core.HashOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** A cart is a hash from product to quantity. */
@RestController
class Carts {
  static final int MOST_OF_ONE = 99;

  private final HashOperations<String, String, String> hashes;
  private final Catalogue catalogue;

  record Amount(Integer quantity) {}

  record Line(Product product, int quantity) {}

  Carts(StringRedisTemplate redis, Catalogue catalogue) {
    this.hashes = redis.opsForHash();
    this.catalogue = catalogue;
  }

  @GetMapping("/api/cart")
  List<Line> lines(Shopper me) {
    Map<String, String> cart = hashes.entries(key(me));
    return catalogue.findAll(cart.keySet().stream().map(Long::valueOf).sorted().toList()).stream()
        .map(product -> new Line(product, Integer.parseInt(cart.get(Long.toString(product.id())))))
        .toList();
  }

  /** Sets the quantity instead of adding to it, so a repeat changes nothing. */
  @PutMapping("/api/cart/{id}")
  List<Line> set(Shopper me, @PathVariable long id, @RequestBody Amount amount) {
    int quantity = Input.number("A quantity", amount.quantity(), 0, MOST_OF_ONE);
    catalogue.require(id);
    if (quantity == 0) {
      remove(me, List.of(id));
    } else {
      hashes.put(key(me), Long.toString(id), Integer.toString(quantity));
    }
    return lines(me);
  }

  void remove(Shopper shopper, Collection<Long> ids) {
    hashes.delete(key(shopper), ids.stream().map(String::valueOf).toArray());
  }

  private static String key(Shopper shopper) {
    return "cart:" + shopper.id();
  }
}
