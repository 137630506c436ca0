package io.bloomwire;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;

/** A Redis of this test's own crashes, and comes back from an older dump. */
@Tag("redis")
@Timeout(120)
class RestartTest {
  @TempDir Path folder;
  private Process server;

  private void start(int port) throws IOException {
    server =
        new ProcessBuilder(
                "redis-server", "--bind", Clients.HOST, "--port", "" + port, "--save", "")
            .directory(folder.toFile())
            .start();
    assertTrue(Child.lines(server).anyMatch(line -> line.contains("Ready to accept")));
  }

  @AfterEach
  void kill() throws InterruptedException {
    server.destroyForcibly().waitFor();
  }

  private static RedisFilter holdingAKey(Object client, String name) {
    var filter = RedisFilter.create(client, name, 1000, 0.001);
    filter.add("key");
    return filter;
  }

  /** Each connection that a pool kept from before the crash fails once. */
  private static boolean findsKey(Clients.Open own, RedisFilter filter) {
    for (int tries = 0; tries < 8; tries++) {
      try {
        return filter.contains("key");
      } catch (RedisFilterException.Failed stale) {
        own.reconnect();
      }
    }
    return filter.contains("key");
  }

  @Test
  void whatWasLostIsAnErrorAndTheRestWorks() throws Throwable {
    HostAndPort address;
    try (var free = new ServerSocket(0, 1, InetAddress.getByName(Clients.HOST))) {
      address = new HostAndPort(Clients.HOST, free.getLocalPort());
    }
    start(address.getPort());
    List<Executable> afterDump = new ArrayList<>();
    List<Executable> afterRestart = new ArrayList<>();
    for (Clients kind : Clients.values()) {
      if (kind.isCluster) {
        continue;
      }
      var own = kind.open(address);
      var saved = holdingAKey(own.client, kind + ":saved");
      var older = RedisFilter.create(own.client, kind + ":older", 1000, 0.001);
      afterDump.add(
          () -> {
            older.add("key");
            var lost = holdingAKey(own.client, kind + ":lost");
            afterRestart.add(
                () -> {
                  assertTrue(findsKey(own, saved) && saved.add("after"), kind.name());
                  assertThrows(RedisFilterException.Replaced.class, () -> findsKey(own, older));
                  assertThrows(RedisFilterException.Missing.class, () -> findsKey(own, lost));
                  own.closer.close();
                });
          });
    }
    try (var plain = new Jedis(address)) {
      plain.save();
    }
    for (Executable step : afterDump) {
      step.execute();
    }
    kill();
    start(address.getPort());
    for (Executable step : afterRestart) {
      step.execute();
    }
  }
}
