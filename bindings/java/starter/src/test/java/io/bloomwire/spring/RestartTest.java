package io.bloomwire.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bloomwire.RedisFilter;
import io.bloomwire.RedisFilterException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Instances of an application share a filter, on a Redis of their own that is killed. */
class RestartTest {
  @TempDir Path folder;

  private final Set<String> database = ConcurrentHashMap.newKeySet();
  private final AtomicInteger fills = new AtomicInteger();
  private int port;
  private Process server;

  @BeforeEach
  void findPort() throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      port = free.getLocalPort();
    }
    database.add("old");
    startServer();
  }

  private void startServer() throws IOException {
    server =
        new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", "")
            .directory(folder.toFile())
            .start();
    assertTrue(server.inputReader().lines().anyMatch(line -> line.contains("Ready to accept")));
  }

  @AfterEach
  void killServer() {
    server.destroyForcibly().onExit().join();
  }

  private void command(String... words) throws IOException {
    var client = new ProcessBuilder("redis-cli", "-e", "-h", "127.0.0.1", "-p", "" + port);
    client.command().addAll(List.of(words));
    assertEquals(0, client.start().onExit().join().exitValue());
  }

  private GenericApplicationContext instance() {
    return instance(new LettuceConnectionFactory("127.0.0.1", port));
  }

  private GenericApplicationContext instance(LettuceConnectionFactory client) {
    var context = new AnnotationConfigApplicationContext();
    Map<String, Object> settings =
        Map.of("bloomwire.filters.ids.capacity", 1000, "bloomwire.filters.ids.source", "source");
    context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", settings));
    Supplier<List<String>> source =
        () -> {
          fills.incrementAndGet();
          return List.copyOf(database);
        };
    context.registerBean("source", Supplier.class, () -> source);
    context.registerBean(LettuceConnectionFactory.class, () -> client);
    context.register(BloomwireAutoConfiguration.class);
    context.refresh();
    return context;
  }

  private void add(GenericApplicationContext instance, String key) {
    database.add(key);
    instance.getBean(RedisFilters.class).add("ids", key);
  }

  private static Optional<Boolean> ask(GenericApplicationContext instance, String key) {
    return instance.getBean(RedisFilters.class).ask("ids", filter -> filter.contains(key));
  }

  private static void recovers(GenericApplicationContext instance, String key) {
    App.until(
        () -> {
          Optional<Boolean> answer = ask(instance, key);
          assertNotEquals(Optional.of(false), answer);
          return answer.isPresent();
        });
  }

  @Test
  void anOlderDumpTurnsAwayNoKeyOnAnyInstance() throws IOException {
    try (var writer = instance();
        var reader = instance()) {
      command("SAVE");
      add(writer, "new");
      killServer();
      assertEquals(Optional.empty(), ask(reader, "new"));
      startServer();
      for (var each : List.of(reader, writer)) {
        recovers(each, "new");
        assertEquals(Optional.of(false), ask(each, "unknown"));
        assertTrue(each.getBean(RedisFilter.class).contains("new"));
      }
    }
  }

  @Test
  void anInstanceThatStartsAfterTheRestartFillsTheFilterAndTheNextDoesNot() throws IOException {
    try (var writer = instance()) {
      command("SAVE");
      add(writer, "new");
    }
    killServer();
    startServer();
    try (var first = instance();
        var second = instance()) {
      assertTrue(first.getBean(RedisFilter.class).contains("new"));
      assertEquals(Optional.of(true), ask(second, "new"));
      assertEquals(2, fills.get());
    }
  }

  @Test
  void aRestartWithNoDumpEndsInANewFilter() throws IOException {
    try (var instance = instance()) {
      killServer();
      startServer();
      add(instance, "new");
      recovers(instance, "old");
      recovers(instance, "new");
      var ofStart = instance.getBean(RedisFilter.class);
      assertThrows(RedisFilterException.Replaced.class, () -> ofStart.contains("old"));
    }
  }

  @Test
  void anOlderCopyOnTheSameServerIsFilledAgain() throws IOException {
    try (var instance = instance()) {
      command("COPY", "ids", "older");
      add(instance, "new");
      command("COPY", "older", "ids", "REPLACE");
      recovers(instance, "new");
      command("COPY", "older", "ids", "REPLACE");
      assertTrue(instance.getBean(RedisFilters.class).reopen("ids").contains("new"));
    }
  }

  @Test
  void aDroppedConnectionCostsAFillOnlyIfTheServerWillNotSayWhoItIs() throws IOException {
    try (var instance = instance()) {
      command("CLIENT", "KILL", "TYPE", "normal");
      recovers(instance, "old");
      assertEquals(1, fills.get());
      command("ACL", "SETUSER", "default", "-info");
      command("CLIENT", "KILL", "TYPE", "normal");
      recovers(instance, "old");
      assertEquals(2, fills.get());
    }
  }

  @Test
  void aClusterIsKnownAgain() {
    var nodes = List.of("127.0.0.1:" + System.getenv("REDIS_CLUSTER_PORT"));
    for (int start = 0; start < 2; start++) {
      try (var each =
          instance(new LettuceConnectionFactory(new RedisClusterConfiguration(nodes)))) {
        assertEquals(Optional.of(true), ask(each, "old"));
        if (start == 1) {
          each.getBean(RedisFilter.class).delete();
        }
      }
    }
    assertEquals(1, fills.get());
  }
}
