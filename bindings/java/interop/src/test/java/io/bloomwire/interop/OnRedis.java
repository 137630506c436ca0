package io.bloomwire.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import redis.clients.jedis.RedisClient;

/** Starts each test with the throwaway server of with_redis in scripts/tools.sh empty. */
abstract class OnRedis {
  static final String HOST = "127.0.0.1";
  static final int PORT = Integer.parseInt(System.getenv("REDIS_PORT"));
  static final RedisClient JEDIS = RedisClient.create(HOST, PORT);

  @BeforeAll
  static void refuseAServerInUse() {
    assertEquals(0, JEDIS.dbSize(), "these tests empty the server, so it must hold no keys");
  }

  @AfterEach
  void emptyTheServer() {
    JEDIS.flushAll();
  }

  static byte[] bitmap(String name) {
    return JEDIS.get(name.getBytes(StandardCharsets.UTF_8));
  }
}
