package io.bloomwire.storefront;

import jakarta.annotation.PostConstruct;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.data.redis.core.SetOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Whom a shopper follows is a set, so the rest is intersection and union. */
@RestController
class Follows {
  private final SetOperations<String, String> sets;
  private final Shoppers shoppers;

  Follows(StringRedisTemplate redis, Shoppers shoppers) {
    this.sets = redis.opsForSet();
    this.shoppers = shoppers;
  }

  /** Gives a first visitor something to find among the sample shoppers of data.sql. */
  @PostConstruct
  void introduceSamples() {
    sets.add(key(1), "2", "3");
    sets.add(key(2), "3");
  }

  @GetMapping("/api/follows")
  List<Shopper> followed(Shopper me) {
    return shoppers.findAll(sets.members(key(me.id())));
  }

  @PutMapping("/api/follows/{id}")
  List<Shopper> follow(Shopper me, @PathVariable long id) {
    Input.check(id != me.id(), "You cannot follow yourself.");
    if (shoppers.find(id).isEmpty()) {
      throw new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no shopper " + id + ".");
    }
    sets.add(key(me.id()), Long.toString(id));
    return followed(me);
  }

  @DeleteMapping("/api/follows/{id}")
  List<Shopper> unfollow(Shopper me, @PathVariable long id) {
    sets.remove(key(me.id()), Long.toString(id));
    return followed(me);
  }

  @GetMapping("/api/follows/{id}/common")
  List<Shopper> common(Shopper me, @PathVariable long id) {
    return shoppers.findAll(sets.intersect(key(me.id()), key(id)));
  }

  /** Those followed by the shoppers that one follows. */
  @GetMapping("/api/suggestions")
  List<Shopper> suggestions(Shopper me) {
    Set<String> followed = sets.members(key(me.id()));
    if (followed.isEmpty()) {
      return List.of();
    }
    var further =
        new HashSet<>(sets.union(followed.stream().map(Long::valueOf).map(Follows::key).toList()));
    further.removeAll(followed);
    further.remove(Long.toString(me.id()));
    return shoppers.findAll(further);
  }

  private static String key(long shopper) {
    return "follows:" + shopper;
  }
}
