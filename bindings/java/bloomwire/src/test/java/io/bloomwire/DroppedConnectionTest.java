package io.bloomwire;

import static io.bloomwire.Checks.count;
import static io.bloomwire.Checks.fails;
import static io.bloomwire.RedisTest.keys;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.lettuce.core.api.StatefulRedisConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;

@Tag("redis")
@Timeout(120)
class DroppedConnectionTest {
  private static final Params PARAMS = Params.plan(5000, 0.001, 3);
  private static final List<String> OLD = keys(0, 200);
  private static final List<String> ALL = keys(0, 3000);

  /** Each takes the client and a filter with the old keys, and leaves it with all of them. */
  private static final Map<String, BiConsumer<Object, RedisFilter>> WRITES =
      Map.of(
          "addMany", (client, filter) -> filter.addMany(ALL),
          "update", (client, filter) -> filter.update(ALL),
          "merge", (client, filter) -> filter.merge(holding(ALL)),
          "rebuild", (client, filter) -> filter.rebuild(() -> ALL),
          "publish", (client, filter) -> RedisFilter.publish(client, "seen", holding(ALL)));

  private static BloomFilter holding(List<String> keys) {
    var filter = new BloomFilter(PARAMS);
    filter.update(keys);
    return filter;
  }

  private static RedisFilter start(Clients kind, Object client, List<String> keys) {
    kind.onEachServer(Jedis::flushAll);
    return RedisFilter.publish(client, "seen", holding(keys));
  }

  private static void assertFinds(List<String> keys, Filter filter, String when) {
    assertEquals(keys.size(), count(filter.containsMany(keys)), when);
  }

  /** Redis has run the script each time, so Lettuce, which sends it again, has it run twice. */
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = ".*(CLUSTER|COMPRESSING).*")
  void aReplyMayBeLostAtAnyPoint(Clients kind) throws Exception {
    try (var relay = new Relay(kind.address())) {
      var own = kind.open(relay.address());
      for (var write : WRITES.entrySet()) {
        boolean cut = true;
        for (int piece = 1; cut; piece++) {
          var filter = start(kind, own.client, OLD);
          relay.cutAt(piece);
          boolean written = false;
          try {
            write.getValue().accept(own.client, filter);
            written = true;
            if (write.getKey().equals("update")) {
              assertFinds(ALL, filter, "a lookup");
              assertFinds(ALL, filter.snapshot(), "a snapshot");
            }
          } catch (RedisFilterException.Failed failure) {
            assertFalse(kind.name().contains("LETTUCE"), failure::toString);
          }
          cut = relay.hasCut();
          assertTrue(cut || written && piece > 1);
          own.reconnect();
          assertFinds(written ? ALL : OLD, filter, write.getKey() + " cut at " + piece);
          assertTrue(filter.add("after"));
        }
      }
      own.closer.close();
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*CLUSTER.*")
  void aClusterClientSendsTheRestAgain(Clients kind) {
    var filter = start(kind, kind.client(), OLD);
    kind.onEachServer(server -> server.clientPause(60_000, ClientPauseMode.WRITE));
    var batch = CompletableFuture.runAsync(() -> filter.addMany(ALL));
    var killed = new AtomicBoolean();
    try {
      while (!killed.get() && !batch.isDone()) {
        kind.onEachServer(server -> killed.compareAndSet(false, killWaiting(server)));
      }
    } finally {
      kind.onEachServer(Jedis::clientUnpause);
    }
    batch.join();
    assertTrue(killed.get());
    assertFinds(ALL, filter, "after the batch");
  }

  private static boolean killWaiting(Jedis server) {
    var waiting = server.clientList().lines().filter(line -> line.contains(" flags=b")).findAny();
    waiting.ifPresent(line -> server.clientKill(line.split(" addr=")[1].split(" ")[0]));
    return waiting.isPresent();
  }

  @Test
  void lettuceSendsAGuardsCallAgainButNeverOneThatHasFailed() throws Exception {
    Clients.LETTUCE.onEachServer(Jedis::flushAll);
    try (var relay = new Relay(Clients.LETTUCE.address());
        var client = (StatefulRedisConnection<?, ?>) Clients.LETTUCE.open(relay.address()).client) {
      var guard = new Guard(client);
      assertTrue(guard.first("loads the script"));
      relay.cutAt(1);
      assertTrue(guard.first("resent") && relay.hasCut());

      relay.refusing = true;
      relay.cutAt(1);
      client.async().ping();
      while (client.isOpen()) {
        Thread.sleep(1);
      }
      Thread.currentThread().interrupt();
      fails(RedisFilterException.Failed.class, "interrupted", () -> guard.first("interrupted"));
      assertTrue(Thread.interrupted());
      client.setTimeout(Duration.ofMillis(20));
      fails(RedisFilterException.Failed.class, "timed out", () -> guard.first("timed out"));
      client.setTimeout(Duration.ofMinutes(1));
      relay.refusing = false;
      assertTrue(guard.first("interrupted"));
      assertTrue(guard.first("timed out"));
    }
  }

  @Test
  void aBatchDoesNotWaitOutTheTimeoutForEachRequest() throws Exception {
    Clients.JEDIS.onEachServer(Jedis::flushAll);
    var working = (JedisConnectionFactory) Clients.SPRING_JEDIS.client();
    var down = new AtomicBoolean();
    var tries = new AtomicInteger();
    try (var silent = new ServerSocket(0, 50, InetAddress.getByName(Clients.HOST))) {
      var factory =
          new JedisConnectionFactory(
              new RedisStandaloneConfiguration(Clients.HOST, silent.getLocalPort()),
              JedisClientConfiguration.builder()
                  .connectTimeout(Duration.ofMillis(20))
                  .readTimeout(Duration.ofMillis(20))
                  .build()) {
            @Override
            public RedisConnection getConnection() {
              if (!down.get()) {
                return working.getConnection();
              }
              tries.incrementAndGet();
              return super.getConnection();
            }
          };
      factory.start();
      var params = Params.plan(100_000, 0.001, 16);
      var filter = RedisFilter.create(factory, "seen", params, new CreateOptions());
      down.set(true);
      assertThrows(RedisFilterException.Failed.class, () -> filter.addMany(ALL));
      assertTrue(tries.get() <= 4, tries + " tries");
      factory.stop();
    }
  }
}
