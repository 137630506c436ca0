package io.bloomwire;

import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LocalGuardTest extends GuardContract {
  LocalGuardTest() {
    super(Guard.local());
  }

  @Test
  void whenFullItRefusesAndForgetsNothing() {
    var small = Guard.local(2, 4);
    Claim claim = small.claim("a");
    assertTrue(small.first("b"));
    assertThrows(RedisFilterException.Full.class, () -> small.first("c"));
    assertThrows(RedisFilterException.Full.class, () -> small.claim("c"));
    assertThrows(RedisFilterException.Full.class, () -> claim.complete("12345"));
    assertFalse(small.first("b"));
    claim.release();
    assertTrue(small.first("c"));
  }

  @Test
  void namesWhatIsWrongWithAnArgument() {
    var bad = IllegalArgumentException.class;
    fails(NullPointerException.class, "the key is null", () -> guard.first(null));
    fails(NullPointerException.class, "part 1", () -> guard.first(Arrays.asList("a", null)));
    fails(NullPointerException.class, "client", () -> new Guard(null));
    fails(bad, "Double", () -> guard.first(1.5));
    fails(bad, "the fingerprint", () -> guard.claim("a", Set.of("unordered")));
    fails(bad, "part 0", () -> guard.claim(List.of(List.of("nested"))));
    fails(bad, "empty", () -> guard.first(""));
    fails(bad, "empty", () -> guard.claim(List.of()));
    fails(bad, "ttl", () -> guard.first("a", Duration.ZERO));
    fails(bad, "100 years", () -> guard.claim("a", null, Duration.ofSeconds(Long.MAX_VALUE)));
    fails(bad, "maxKeys", () -> Guard.local(0, 1));
    Claim claim = guard.claim("a");
    fails(bad, "lease", () -> claim.extend(Duration.ofSeconds(-1)));
    fails(bad, "16 MiB", () -> claim.complete(new byte[17 << 20]));
    claim.complete(new byte[16 << 20]);
    assertEquals(16 << 20, guard.claim("a").result().length);
  }

  @Test
  void printsNoSecret() {
    assertEquals("Claim[ACQUIRED]", guard.claim("secret").toString());
  }
}
