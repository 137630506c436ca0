package io.bloomwire;

import static io.bloomwire.BloomwireException.Kind.INCOMPATIBLE;
import static io.bloomwire.BloomwireException.Kind.UNSUPPORTED;
import static io.bloomwire.Checks.count;
import static io.bloomwire.Checks.fails;
import static io.bloomwire.LayeredTest.HOUR;
import static io.bloomwire.LayeredTest.range;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/** Growing filters and windows in Redis. */
@Tag("redis")
@Timeout(60)
class LayeredRedisTest {
  @ParameterizedTest
  @EnumSource(Clients.class)
  void bothKindsWorkThroughEachClient(Clients kind) {
    Object client = kind.client();
    for (Params params : LayeredTest.kinds()) {
      kind.onEachServer(Jedis::flushAll);
      var filter = RedisFilter.create(client, "f", params, new CreateOptions().ttl(HOUR));
      var older = RedisFilter.open(client, "f");
      assertEquals(params, older.params());
      assertTrue(filter.add(0) && filter.ttl().isPresent());
      assertEquals(299, count(filter.addMany(range(0, 300))));
      assertEquals(300, count(older.containsMany(range(0, 600))));
      assertTrue(older.params().layers() > 1);

      var snapshot = older.snapshot();
      assertEquals(older.params(), snapshot.params());
      var published = RedisFilter.publish(client, "copy", snapshot);
      assertEquals(300, count(published.containsMany(range(0, 600))));

      kind.onEachServer(server -> server.keys("*f:layer:1:*").forEach(server::del));
      assertThrows(RedisFilterException.Missing.class, () -> older.contains(0));
      assertThrows(RedisFilterException.Missing.class, () -> filter.add(1000));
    }
  }

  @Test
  void aNameKeepsItsKind() {
    Clients.JEDIS.onEachServer(Jedis::flushAll);
    Object client = Clients.JEDIS.client();
    var growing = RedisFilter.createGrowing(client, "g", 0.01);
    var window = RedisFilter.createWindow(client, "w", 100, 0.01, HOUR);
    assertEquals(Params.growing(0.01), growing.params());
    assertEquals(Params.window(100, 0.01, HOUR), window.params());
    fails(INCOMPATIBLE, "", () -> RedisFilter.createGrowing(client, "w", 0.01));
    for (var filter : List.of(growing, window)) {
      fails(UNSUPPORTED, "rebuilt", () -> filter.rebuild(List::of));
      fails(UNSUPPORTED, "no single bitmap", () -> filter.merge(filter.snapshot()));
    }
    var options = new CreateOptions().source(() -> RedisTest.keys(0, 100));
    var filled = RedisFilter.create(client, "s", Params.growing(1e-9, 10), options);
    assertEquals(100, count(filled.containsMany(RedisTest.keys(0, 200))));
  }
}
