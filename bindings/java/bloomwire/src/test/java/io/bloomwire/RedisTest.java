package io.bloomwire;

import static io.bloomwire.Checks.count;
import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/** One suite for every client. */
@Tag("redis")
@Timeout(60)
@ParameterizedClass
@EnumSource(Clients.class)
class RedisTest {
  private static final String NAME = "seen";
  private static final Params PARAMS = Params.plan(50_000, 0.0001, 5).withSeed(-7);

  private final Clients kind;
  private final Object client;

  RedisTest(Clients kind) {
    this.kind = kind;
    client = kind.client();
  }

  @BeforeEach
  void empty() {
    kind.onEachServer(Jedis::flushAll);
  }

  static List<String> keys(int from, int to) {
    return IntStream.range(from, to).mapToObj(n -> "key/" + n).collect(Collectors.toList());
  }

  private RedisFilter create() {
    return RedisFilter.create(client, NAME, PARAMS, new CreateOptions());
  }

  @Test
  void agreesWithAFilterInMemory() {
    for (String name : List.of(NAME, "a{b}é", "{open")) {
      var remote = RedisFilter.create(client, name, PARAMS, new CreateOptions());
      var local = new BloomFilter(PARAMS);
      Object[] mixed = {"é", "日本\ud800", new byte[] {0, -1}, -5L, "-5", 'c', "", Long.MIN_VALUE};
      for (Filter filter : List.of(remote, local)) {
        assertTrue(filter.add("one") && filter.add(42) && filter.add(new byte[] {-1}));
        assertFalse(filter.add("42") || filter.contains("two"));
        assertTrue(filter.contains("one") && filter.contains(42));
        assertArrayEquals(new boolean[] {true, true, false}, filter.addMany(new int[] {1, 2, 1}));
        assertEquals(mixed.length - 1, count(filter.addMany(mixed)));
        assertEquals(0, filter.containsMany(List.of()).length);
        filter.update(new long[] {7, -8});
        filter.update(keys(0, 20_000));
      }
      kind.onEachServer(Jedis::scriptFlush);
      var more = keys(19_000, 21_000);
      assertArrayEquals(local.addMany(more), remote.addMany(more));
      for (var probes : List.of(keys(20_950, 21_050), keys(0, 40_000))) {
        assertArrayEquals(local.containsMany(probes), remote.containsMany(probes));
      }
      var opened = RedisFilter.open(client, name);
      assertArrayEquals(local.toBytes(), opened.snapshot().toBytes());
      assertEquals(name, opened.name());
      assertEquals(PARAMS, opened.params());
      assertEquals(local.stats().fillRatio(), opened.stats().fillRatio());
    }
  }

  @Test
  void setsTheBitsAtPositions() {
    var filter = RedisFilter.create(client, NAME, 1000, 0.001);
    filter.add("key");
    try (var plain = kind.plain()) {
      for (long offset : filter.positions("key")) {
        assertTrue(plain.getbit(kind.prefix + NAME, offset));
      }
    }
  }

  @Test
  void publishesMergesExpiresAndDeletes() {
    var local = new BloomFilter(PARAMS);
    local.add("published");
    var filter = RedisFilter.publish(client, NAME, local, Duration.ofMinutes(5));
    assertEquals(5, filter.ttl().orElseThrow().plusSeconds(30).toMinutes());
    local.clear();
    local.add("merged");
    filter.merge(local);
    assertEquals(2, count(filter.containsMany(List.of("published", "merged"))));
    RedisFilter.publish(client, NAME, local);
    assertFalse(filter.contains("published"));
    filter.persist();
    assertEquals(Optional.empty(), filter.ttl());
    filter.expire(Duration.ofHours(1));
    assertEquals(60, filter.ttl().orElseThrow().plusSeconds(30).toMinutes());
    var error = assertThrows(BloomwireException.class, () -> filter.merge(new BloomFilter(10)));
    assertEquals(BloomwireException.Kind.INCOMPATIBLE, error.kind());
    filter.delete();
    kind.onEachServer(server -> assertEquals(0, server.dbSize()));
  }

  @Test
  void reportsALostOrForeignKey() {
    var filter = create();
    filter.delete();
    fails(RedisFilterException.Missing.class, NAME, () -> filter.contains("key"));
    fails(RedisFilterException.Missing.class, NAME, () -> filter.add("key"));
    create();
    fails(RedisFilterException.Replaced.class, NAME, () -> filter.contains("key"));
    try (var plain = kind.plain()) {
      plain.lpush(kind.prefix + "list", "item");
    }
    var error =
        fails(RedisFilterException.Foreign.class, "list", () -> RedisFilter.open(client, "list"));
    assertNotNull(error.getCause());
  }

  void refuses(
      Class<? extends RedisFilterException> type, Consumer<Jedis> fault, Consumer<Jedis> repair) {
    var filter = create();
    kind.onEachServer(fault);
    try {
      assertNotNull(assertThrows(type, () -> filter.add("key")).getCause());
      assertNotNull(assertThrows(type, () -> filter.addMany(keys(0, 50))).getCause());
    } finally {
      kind.onEachServer(repair);
    }
    assertTrue(filter.add("key"));
  }

  @Test
  void reportsAFullServer() {
    refuses(
        RedisFilterException.Full.class,
        server -> server.configSet("maxmemory", "1"),
        server -> server.configSet("maxmemory", "0"));
  }

  @Test
  void reportsADeniedScript() {
    refuses(
        RedisFilterException.Denied.class,
        server -> server.aclSetUser("default", "-@scripting"),
        server -> server.aclSetUser("default", "+@all"));
  }

  @Test
  void reportsAClosedClient() throws Exception {
    var own = kind.open(kind.address());
    var filter = RedisFilter.create(own.client, NAME, PARAMS, new CreateOptions());
    filter.add("key");
    if (own.client instanceof Jedis) {
      // Once closed it would connect again, so its socket is cut instead.
      kind.onEachServer(server -> server.clientKill(address((Jedis) own.client)));
    } else {
      own.closer.close();
    }
    if (kind.name().startsWith("JEDIS_CLUSTER")) {
      // These connect again by themselves.
      assertTrue(filter.contains("key"));
      own.closer.close();
      return;
    }
    var error = assertThrows(RedisFilterException.Failed.class, () -> filter.contains("key"));
    assertNotNull(error.getCause());
  }

  private static String address(Jedis jedis) {
    return jedis.clientInfo().split(" addr=")[1].split(" ")[0];
  }

  @Test
  void oneOfRacingCreatesReadsItsSource() throws Exception {
    var calls = new AtomicInteger();
    var told = new AtomicInteger();
    var keys = keys(0, 20_000);
    var options =
        new CreateOptions()
            .source(
                () -> {
                  calls.incrementAndGet();
                  return keys;
                });
    Callable<Long> racer =
        () -> {
          var filter = RedisFilter.create(client, NAME, PARAMS, options);
          told.addAndGet(filter.add("contested") ? 1 : 0);
          return count(filter.containsMany(keys));
        };
    var threads = Executors.newCachedThreadPool();
    for (Future<Long> found : threads.invokeAll(Collections.nCopies(6, racer))) {
      assertEquals(keys.size(), found.get());
    }
    threads.shutdown();
    assertEquals(1, calls.get());
    assertEquals(1, told.get());
  }

  @Test
  void aRebuildKeepsAddsMadeMeanwhile() {
    var filter = create();
    var other = RedisFilter.open(client, NAME);
    filter.add("old");
    filter.rebuild(
        () -> {
          other.add("meanwhile");
          assertThrows(RedisFilterException.Busy.class, () -> other.rebuild(List::of));
          return keys(0, 10_000);
        },
        new RebuildOptions().capacity(90_000).errorRate(0.001).lease(Duration.ofSeconds(30)));
    assertArrayEquals(new boolean[] {false, true}, other.containsMany(List.of("old", "meanwhile")));
    assertEquals(10_000, count(other.containsMany(keys(0, 10_000))));
    assertEquals(90_000, filter.params().capacity());
    assertEquals(0.001, filter.params().errorRate());
  }

  @Test
  void aFailedSourceChangesNothing() {
    var filter = create();
    filter.add("old");
    var failure = new AssertionError("the database is down");
    Iterable<Object> failing =
        () ->
            IntStream.range(0, 10_000)
                .mapToObj(n -> Optional.<Object>of(n).filter(key -> n < 9000))
                .map(key -> key.orElseThrow(() -> failure))
                .iterator();
    assertSame(failure, assertThrows(AssertionError.class, () -> filter.rebuild(() -> failing)));
    fails(IllegalArgumentException.class, "key 1", () -> filter.rebuild(() -> List.of(1, 2.0)));
    fails(
        RedisFilterException.Failed.class,
        "interrupted",
        () ->
            filter.rebuild(
                () -> {
                  Thread.currentThread().interrupt();
                  return List.of();
                }));
    assertTrue(Thread.interrupted());
    assertTrue(filter.contains("old"));
    filter.rebuild(List::of);
    assertFalse(filter.contains("old"));
  }
}
