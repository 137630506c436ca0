package io.bloomwire.storefront;

import io.bloomwire.Guard;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** One-time codes that verify an address. Scripts keep racing guesses within the limit. */
@RestController
class Codes {
  private static final Duration LIFE = Duration.ofMinutes(5);
  private static final Duration BETWEEN_CODES = Duration.ofMinutes(1);
  private static final int GUESSES = 5;
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final RedisScript<Long> ISSUE =
      RedisScript.of(new ClassPathResource("issue-code.lua"), Long.class);
  private static final RedisScript<String> CHECK =
      RedisScript.of(new ClassPathResource("check-code.lua"), String.class);

  private final StringRedisTemplate redis;
  private final Guard guard;
  private final Shoppers shoppers;

  record Address(String email) {}

  /** A real shop would send the code to the address, and never put it in a reply. */
  record StandIn(String code, String notice) {}

  record Guess(String code) {}

  Codes(StringRedisTemplate redis, Guard guard, Shoppers shoppers) {
    this.redis = redis;
    this.guard = guard;
    this.shoppers = shoppers;
  }

  @PostMapping("/api/codes")
  @ResponseStatus(HttpStatus.CREATED)
  StandIn issue(Shopper me, @RequestBody Address address) {
    String email = Input.text("An e-mail address", address.email(), 254);
    Input.check(email.matches("[^@\\s]+@[^@\\s]+"), "That is not an e-mail address.");
    // By address, or joining again would buy more guesses.
    if (!guard.first(List.of("code", email.toLowerCase(Locale.ROOT)), BETWEEN_CODES)) {
      throw new ResponseStatusException(
          HttpStatus.TOO_MANY_REQUESTS, "An address gets one code a minute.");
    }
    String code = Integer.toString(RANDOM.nextInt(100_000, 1_000_000));
    redis.execute(
        ISSUE, key(me), code, email, Integer.toString(GUESSES), Long.toString(LIFE.toSeconds()));
    return new StandIn(code, "This example sends no e-mail, and shows the code here instead.");
  }

  @PostMapping("/api/codes/check")
  Shopper check(Shopper me, @RequestBody Guess guess) {
    String email = redis.execute(CHECK, key(me), Input.text("A code", guess.code(), 6));
    if (email == null) {
      throw new ResponseStatusException(
          HttpStatus.GONE,
          "The code was used, expired or had too many wrong guesses. Ask for another.");
    }
    Input.check(!email.isEmpty(), "That code is wrong.");
    return shoppers.verify(me, email);
  }

  private static List<String> key(Shopper shopper) {
    return List.of("code:" + shopper.id());
  }
}
