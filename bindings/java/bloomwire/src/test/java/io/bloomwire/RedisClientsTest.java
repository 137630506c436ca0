package io.bloomwire;

import static io.bloomwire.Checks.count;
import static io.bloomwire.Checks.fails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.lettuce.core.api.StatefulRedisConnection;
import java.io.File;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;

/** What holds for some clients only, or is the same through all. */
@Tag("redis")
class RedisClientsTest {
  private final Jedis jedis = (Jedis) Clients.JEDIS.client();

  @BeforeEach
  void empty() {
    jedis.flushAll();
  }

  private static RedisFilter create(Object client) {
    return RedisFilter.create(client, "seen", 1000, 0.001);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = ".*CLUSTER.*")
  void reportsAReplica(Clients kind) throws Exception {
    try (var silentPrimary = new ServerSocket(0, 50, InetAddress.getByName(Clients.HOST))) {
      new RedisTest(kind)
          .refuses(
              RedisFilterException.Replica.class,
              server -> server.replicaof(Clients.HOST, silentPrimary.getLocalPort()),
              Jedis::replicaofNoOne);
    }
  }

  @Test
  void aGuardFailsWhileRedisGivesNoAnswer() throws Exception {
    try (var silent = new ServerSocket(0, 50, InetAddress.getByName(Clients.HOST));
        var client =
            RedisClient.builder()
                .hostAndPort(Clients.HOST, silent.getLocalPort())
                .clientConfig(Clients.config("").resp2().timeoutMillis(50).build())
                .build()) {
      var guard = new Guard(client);
      fails(RedisFilterException.Failed.class, "timed out", () -> guard.first("like"));
      fails(RedisFilterException.Failed.class, "timed out", () -> guard.claim("pay"));
    }
  }

  @Test
  void refusesBadArgumentsBeforeSending() {
    var filter = create(jedis);
    List<Object> keys = new ArrayList<>(RedisTest.keys(0, 3000));
    keys.add(1.5);
    fails(IllegalArgumentException.class, "key 3000", () -> filter.update(keys));
    fails(IllegalArgumentException.class, "key 3000", () -> filter.addMany(keys));
    assertEquals(0, count(filter.containsMany(keys.subList(0, 3000))));
    fails(NullPointerException.class, "key", () -> filter.add((String) null));
    fails(IllegalArgumentException.class, "String", () -> create("redis://"));
    for (var time : List.of(Duration.ZERO, Duration.ofSeconds(-1))) {
      fails(IllegalArgumentException.class, "ttl", () -> filter.expire(time));
      fails(IllegalArgumentException.class, "lease", () -> new RebuildOptions().lease(time));
    }
    fails(IllegalArgumentException.class, "TTL", () -> filter.expire(Duration.ofNanos(1)));
    fails(IllegalArgumentException.class, "errorRate", () -> new RebuildOptions().errorRate(0));
  }

  @Test
  void aPrefixOnOneConnectionIsTheSameInEveryRequest() {
    try (var prefixed = new Jedis(Clients.JEDIS.address(), Clients.config("app:").build())) {
      var params = Params.plan(1000, 0.001, 4);
      var filter = RedisFilter.create(prefixed, "seen", params, new CreateOptions());
      filter.addMany(RedisTest.keys(0, 100));
      // Whether or not this Jedis applies the prefix, its pipeline must do as it does.
      assertEquals(4, prefixed.exists("seen", "seen:shard:1", "seen:shard:2", "seen:shard:3"));
      RedisTest.keys(0, 100).forEach(key -> assertTrue(filter.contains(key)));
    }
  }

  @Test
  void leavesATransactionOrPipelineAlone() {
    var filter = create(jedis);
    try (var transaction = jedis.multi()) {
      fails(RedisFilterException.Failed.class, "Multi", () -> filter.add("key"));
      fails(IllegalArgumentException.class, "transaction", () -> create(transaction));
      assertEquals(List.of(), transaction.exec());
    }
    try (var pipeline = jedis.pipelined()) {
      pipeline.incr("count");
      fails(RedisFilterException.Failed.class, "Pipeline", () -> filter.add("key"));
      assertEquals(List.of(1L), pipeline.syncAndReturnAll());
    }
    var lettuce = (StatefulRedisConnection<?, ?>) Clients.LETTUCE.client();
    var other = create(lettuce);
    lettuce.sync().multi();
    fails(RedisFilterException.Failed.class, "MULTI", () -> other.add("key"));
    assertTrue(lettuce.sync().exec().isEmpty());
    assertFalse(filter.contains("key"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "lettuce|spring|netty; new redis.clients.jedis.Jedis(host, port)",
        "jedis|lettuce|spring; new redis.clients.jedis.JedisPooled(host, port)",
        "jedis|spring; io.lettuce.core.RedisClient.create(\"redis://\" + host + ':' +"
            + " port).connect()",
      })
  void needsNoOtherClient(String absent, String client, @TempDir Path folder) throws Exception {
    Path source = folder.resolve("Alone.java");
    Files.writeString(
        source,
        "class Alone { public static void main(String[] args) {"
            + " var host = args[0]; int port = Integer.parseInt(args[1]);"
            + " io.bloomwire.RedisFilter.class.getDeclaredMethods();"
            + (" io.bloomwire.RedisFilter.create(" + client + ", \"seen\", 10, 0.01).add(7);")
            + " System.exit(0); } }");
    String path =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(jar -> !Path.of(jar).getFileName().toString().matches("(" + absent + ").*"))
            .collect(Collectors.joining(File.pathSeparator));
    if (client.contains("JedisPooled")) {
      // The newest Jedis has no such class.
      path += File.pathSeparator + System.getProperty("oldestJedis");
    }
    String java = System.getProperty("java.home") + "/bin/java";
    String port = System.getenv("REDIS_PORT");
    var run =
        new ProcessBuilder(
            java, "-XX:TieredStopAtLevel=1", "-cp", path, source.toString(), Clients.HOST, port);
    Child.assertSucceeds(run.redirectErrorStream(true).start());
    assertTrue(RedisFilter.open(jedis, "seen").contains(7));
  }
}
