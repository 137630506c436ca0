package io.bloomwire.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two instances share one Redis, and the first reaches it by a wire that can be cut. */
class FaultsTest extends OnApp {
  private Wire wire;
  private App other;

  @Override
  App start() throws IOException {
    String namespace = "bloomwire.namespace=" + App.id();
    wire = new Wire();
    other = new App(List.of(), namespace);
    return new App(
        List.of(),
        namespace,
        "bloomwire.timeout=1s",
        "bloomwire.lease=1500ms",
        "spring.data.redis.port=" + wire.port());
  }

  @BeforeEach
  void connect() {
    wire.mend();
    App.until(() -> app.post("/pay/1").status() == 201);
    app.shop.runs.set(0);
    other.shop.runs.set(0);
  }

  @AfterAll
  void stopOther() throws IOException {
    other.close();
    wire.close();
  }

  @Test
  void sixtyFourAtOnceOnTwoInstancesRunOnce() {
    var call = app.post("/pay/1");
    IntStream.range(0, 64)
        .mapToObj(at -> call.to(at % 2 == 0 ? app : other, "/pay/1").start())
        .toList()
        .forEach(CompletableFuture::join);
    assertEquals(1, app.shop.runs.get() + other.shop.runs.get());
  }

  @Test
  void redisDownGives503AndTheRetryRunsWhenItIsBack() throws IOException {
    var call = app.post("/pay/1");
    wire.cut();
    var like = app.post("/like/1").start();
    call.refused(503);
    assertEquals(503, like.join().statusCode());
    ranTimes(0);
    app.post("/open").ran(200);
    wire.mend();
    App.until(() -> call.status() == 201);
    ranTimes(2);
  }

  @Test
  void aFailureToStoreNeitherHidesSuccessNorRunsAgain() {
    var call = app.post("/pay/1");
    var first = app.hold(call);
    configure("maxmemory", "1");
    try {
      app.openGate();
      assertEquals("run 1", first.join().body());
      app.post("/pay/1").refused(503);
      staysRefused(call.to(other, "/pay/1"));
    } finally {
      configure("maxmemory", "0");
    }
    App.until(() -> call.status() == 201);
    assertEquals("run 1", call.replayed(201).body());
  }

  private void configure(String name, String value) {
    try (var connection = app.redis.getRequiredConnectionFactory().getConnection()) {
      connection.serverCommands().setConfig(name, value);
    }
  }

  @Test
  void aResponseIsSentWhileRedisIsDownAndStoredWhenItIsBack() throws IOException {
    var call = app.post("/pay/1");
    var first = app.hold(call);
    wire.cut();
    app.openGate();
    assertEquals("run 1", first.join().body());
    app.post("/pay/1").refused(503);
    call.refused(409);
    wire.mend();
    App.until(() -> call.status() == 201);
    assertEquals("run 1", call.replayed(201).body());
  }

  @Test
  void aHandlerOutlivesItsLease() {
    var call = app.post("/pay/1");
    var first = app.hold(call);
    staysRefused(call.to(other, "/pay/1"));
    app.openGate();
    assertEquals("run 1", first.join().body());
    call.replayed(201);
  }

  private void staysRefused(App.Call call) {
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(2);
    App.until(() -> !call.refused(409).isEmpty() && System.nanoTime() > end);
  }

  @Test
  void aRetryRunsAfterTheLeaseOfASilentWorkerWhoseLateResultChangesNothing() throws IOException {
    var call = app.post("/pay/1");
    var retry = call.to(other, "/pay/1");
    var late = app.hold(call);
    retry.refused(409);
    wire.cut();
    App.until(() -> retry.with("Status", "202").status() == 202);
    wire.mend();
    app.openGate();
    assertEquals(201, late.join().statusCode());
    App.until(() -> call.status() == 202);
    retry.replayed(202);
    ranTimes(1);
  }
}
