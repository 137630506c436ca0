package io.bloomwire.storefront;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RestController;

/** A set of fans for each product counts a shopper once, and a sorted set ranks the products. */
@RestController
class Likes {
  private static final String RANKING = "most-liked";
  private static final RedisScript<Long> CHANGE =
      RedisScript.of(new ClassPathResource("like.lua"), Long.class);

  private final StringRedisTemplate redis;
  private final Catalogue catalogue;

  record Tally(long likes, boolean mine) {}

  record Ranked(Product product, long likes) {}

  Likes(StringRedisTemplate redis, Catalogue catalogue) {
    this.redis = redis;
    this.catalogue = catalogue;
  }

  @GetMapping("/api/products/{id}/likes")
  Tally tally(@PathVariable long id, HttpServletRequest request) {
    String fans = fans(id);
    Long me = Sessions.shopperId(request);
    return new Tally(
        redis.opsForSet().size(fans),
        me != null && redis.opsForSet().isMember(fans, me.toString()));
  }

  @PutMapping("/api/products/{id}/likes")
  Tally like(Shopper me, @PathVariable long id) {
    return new Tally(change("SADD", me, id), true);
  }

  @DeleteMapping("/api/products/{id}/likes")
  Tally unlike(Shopper me, @PathVariable long id) {
    return new Tally(change("SREM", me, id), false);
  }

  @GetMapping("/api/top")
  List<Ranked> topTen() {
    return redis.opsForZSet().reverseRangeWithScores(RANKING, 0, 9).stream()
        .map(
            entry ->
                new Ranked(
                    catalogue.require(Long.parseLong(entry.getValue())),
                    entry.getScore().longValue()))
        .toList();
  }

  private long change(String command, Shopper shopper, long id) {
    return redis.execute(
        CHANGE,
        List.of(fans(id), RANKING),
        command,
        Long.toString(shopper.id()),
        Long.toString(id));
  }

  private String fans(long id) {
    return "fans:" + catalogue.require(id).id();
  }
}
