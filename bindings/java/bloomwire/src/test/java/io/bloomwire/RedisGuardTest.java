package io.bloomwire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/** The guard through every client. */
@Tag("redis")
@ParameterizedClass
@EnumSource(Clients.class)
class RedisGuardTest extends GuardContract {
  private final Clients kind;

  RedisGuardTest(Clients kind) {
    super(new Guard(kind.client()));
    this.kind = kind;
  }

  @BeforeEach
  void empty() {
    kind.onEachServer(Jedis::flushAll);
  }

  /** The servers must hold one key, which is a digest and has about this long to live. */
  private void assertKeeps(String start, long seconds) {
    List<Long> lives = new ArrayList<>();
    kind.onEachServer(
        server -> {
          for (String key : server.keys("*")) {
            assertTrue(key.matches(kind.prefix + start + ":[0-9a-f]{64}"), key);
            lives.add(server.ttl(key));
          }
        });
    assertEquals(1, lives.size());
    assertEquals(seconds, lives.get(0), 4.0);
  }

  @Test
  void keepsDigestsThatExpire() {
    assertTrue(new Guard(kind.client(), "商店").first("secret"));
    assertKeeps("商店:first", 10);
    empty();
    Claim claim = guard.claim("secret");
    assertKeeps("bloomwire:claim", 30);
    claim.extend(MINUTE);
    assertKeeps("bloomwire:claim", 60);
    claim.complete();
    assertKeeps("bloomwire:claim", 86_400);
  }

  @Test
  void aFullServerIsAnErrorAndTheClaimSurvives() {
    Claim claim = guard.claim("pay");
    kind.onEachServer(server -> server.configSet("maxmemory", "1"));
    try {
      assertThrows(RedisFilterException.Full.class, () -> guard.first("like"));
      assertThrows(RedisFilterException.Full.class, claim::complete);
    } finally {
      kind.onEachServer(server -> server.configSet("maxmemory", "0"));
    }
    claim.complete();
    assertTrue(guard.first("like"));
    assertFalse(guard.claim("pay").isAcquired());
  }
}
