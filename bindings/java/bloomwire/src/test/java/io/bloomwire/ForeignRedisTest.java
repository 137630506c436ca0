package io.bloomwire;

import static io.bloomwire.Checks.count;
import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/** Redisson's and the Spring recipe's filters through each client. ../interop has the real ones. */
@Tag("redis")
class ForeignRedisTest {
  private static final String LONE = "lone \ud800";

  private static Object emptied(Clients kind) {
    kind.onEachServer(Jedis::flushAll);
    return kind.client();
  }

  @ParameterizedTest
  @EnumSource
  void sharesARedissonFilter(Clients kind) {
    Object client = emptied(kind);
    var filter = RedisFilter.createRedisson(client, "f", 10_000, 1e-4, Codec.KRYO5, KeyType.STRING);
    var local = new BloomFilter(filter.params());
    for (Filter each : List.of(filter, local)) {
      assertTrue(each.add(LONE));
      assertEquals(3, count(each.addMany(List.of("😀", 7, "\udc00", "7"))));
      each.update(RedisTest.keys(0, 2000));
    }
    assertEquals(local, filter.snapshot());
    assertFalse(filter.contains("lone \ufffd"));
    fails(IllegalArgumentException.class, "UTF-8", () -> filter.add(new byte[] {-1}));
    assertTrue(RedisFilter.openRedisson(client, "f", Codec.KRYO5, KeyType.STRING).contains(LONE));
    var known = new OpenOptions().knownMember(LONE).knownMembers(List.of(7, "😀"));
    assertEquals(local.params(), RedisFilter.openRedisson(client, "f", known).params());
    fails(
        IllegalArgumentException.class,
        "known member",
        () -> RedisFilter.openRedisson(client, "f", new OpenOptions()));
    fails(
        IllegalArgumentException.class,
        "not in",
        () -> RedisFilter.openRedisson(client, "f", known.knownMember("never")));
    fails(
        IllegalArgumentException.class,
        "funnel",
        () -> RedisFilter.openRedisson(client, "f", known.funnel(Funnel.UTF8)));

    local.add("offline");
    RedisFilter.publish(client, "f", local);
    assertTrue(filter.contains("offline"));
  }

  @ParameterizedTest
  @EnumSource
  void reportsALostBitmap(Clients kind) {
    Object client = emptied(kind);
    var params = Params.redisson(1000, 0.001, Codec.JSON, KeyType.LONG);
    var filter =
        RedisFilter.create(client, "f", params, new CreateOptions().ttl(Duration.ofHours(1)));
    assertTrue(filter.add(7) && filter.ttl().isPresent());
    try (var plain = kind.plain()) {
      assertEquals(1, plain.del(kind.prefix + "f"));
    }
    var lost = RedisFilterException.Missing.class;
    fails(lost, "", () -> filter.contains(7));
    var options = new OpenOptions().codec(Codec.JSON).keyType(KeyType.LONG);
    fails(lost, "bitmap", () -> RedisFilter.openRedisson(client, "f", options));
    fails(lost, "bitmap", () -> RedisFilter.create(client, "f", params, new CreateOptions()));
    assertFalse(RedisFilter.openRedisson(client, "f", options.allowEmpty(true)).contains(7));
    assertTrue(
        RedisFilter.create(client, "f", params, new CreateOptions().allowEmpty(true)).add(7));
  }

  @ParameterizedTest
  @EnumSource
  void sharesTheRecipesBitmapUnderABinaryName(Clients kind) {
    Object client = emptied(kind);
    String serialized = "\u00ac\u00ed\0\5t\0\1f";
    byte[] name = serialized.getBytes(StandardCharsets.ISO_8859_1);
    var local = BloomFilter.springRecipe(1000, 0.01, Funnel.UTF8_TWICE);
    local.add("hello");
    RedisFilter.publish(client, name, local);
    var filter =
        RedisFilter.openSpringRecipe(
            client, name, 1000, 0.01, new OpenOptions().knownMember("hello"));
    assertEquals(Funnel.UTF8_TWICE, filter.params().funnel());
    assertTrue(filter.add("world"));
    try (var plain = kind.plain()) {
      byte[] key = (kind.prefix + serialized).getBytes(StandardCharsets.ISO_8859_1);
      for (long offset : local.positions("world")) {
        assertTrue(plain.getbit(key, offset));
      }
    }
    var options = new OpenOptions().funnel(Funnel.LONG);
    fails(
        RedisFilterException.Missing.class,
        "bitmap",
        () -> RedisFilter.openSpringRecipe(client, "new", 1000, 0.01, options));
    assertTrue(
        RedisFilter.openSpringRecipe(client, "new", 1000, 0.01, options.allowEmpty(true)).add(7));
  }
}
