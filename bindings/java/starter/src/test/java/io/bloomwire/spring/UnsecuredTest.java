package io.bloomwire.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.json.JsonParserFactory;

class UnsecuredTest extends Cases {
  private static final int MEGABYTE = 1 << 20;

  @Override
  App start() {
    return new App(
        List.of(),
        "bloomwire.no-repeat.paths=/listed/**,/error",
        "server.compression.enabled=true");
  }

  @Test
  void springSecurityIsOff() {
    assertFalse(app.context.containsBean("springSecurityFilterChain"));
  }

  @Test
  void pathPatternsGuardOnlyWhatTheyMatch() {
    var call = app.post("/listed/1");
    call.ran(200);
    call.refused(409);
    call.to(app, "/listed/1?page=2").ran(200);
    call.to(app, "/%6cisted/2").ran(200);
    call.to(app, "/%6cisted/2").refused(409);
    for (int time = 0; time < 2; time++) {
      call.to(app, "/open").ran(200);
      call.to(app, "/open").with("Do", "throw").ran(500);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "HEAD", "OPTIONS"})
  void safeMethodsPass(String method) {
    var call = app.post("/like/1").method(method, "");
    call.ran(200);
    call.ran(200);
    assertTrue(app.stranger("/pay/1").method(method, "").status() < 300);
  }

  @Test
  void aRepeatRunsAfterTheWindow() throws InterruptedException {
    var call = app.post("/brief");
    call.ran(200);
    Thread.sleep(350);
    call.ran(200);
  }

  @Test
  void theHeaderStatusAndMessageCanBeSet() {
    var call = app.post("/custom");
    assertTrue(call.refused(400).contains("Nonce"));
    call.with("Nonce", "1").ran(200);
    call.with("Nonce", "2").ran(200);
    var problem = JsonParserFactory.getJsonParser().parseMap(call.with("Nonce", "1").refused(429));
    assertEquals("请勿\"重复\"<b>\\", problem.get("detail"));
  }

  @Test
  void aReturnedServerErrorMayBeRetriedAndAClientErrorIsReplayed() {
    var call = app.post("/pay/1");
    call.with("Status", "503").ran(503);
    call.with("Status", "402").ran(402);
    call.replayed(402);
  }

  @Test
  void aBodyPastTheLimitIsRefusedBeforeItIsSent() throws IOException {
    try (var socket = send("/like/1", "Content-Length: " + (2 * MEGABYTE + 1))) {
      assertEquals("HTTP/1.1 413", new String(socket.getInputStream().readNBytes(12), UTF_8));
    }
    var endless =
        HttpRequest.BodyPublishers.fromPublisher(
            HttpRequest.BodyPublishers.ofByteArray(new byte[2 * MEGABYTE + 1]));
    new App.Call(app.post("/like/1").request().POST(endless)).refused(413);
    app.post("/form").body(FORM, "a&".repeat(10_001)).refused(413);
    ranTimes(0);
    app.post("/like/1").body(JSON, "x".repeat(2 * MEGABYTE)).ran(200);
    app.post("/open").body(JSON, "x".repeat(2 * MEGABYTE + 1)).ran(200);
  }

  @Test
  void aNamesakeOnAnotherHostGetsNoReplay() throws IOException {
    String key = App.id();
    app.stranger("/pay/1").with("Authorization", "admin").key(key).ran(201);
    try (var socket =
        send("tenant.test", "/pay/1", "Authorization: admin\r\nIdempotency-Key: " + key)) {
      assertEquals("HTTP/1.1 422", new String(socket.getInputStream().readNBytes(12), UTF_8));
    }
  }

  private Socket send(String path, String headers) throws IOException {
    return send("127.0.0.1", path, headers);
  }

  private Socket send(String host, String path, String headers) throws IOException {
    var socket = new Socket("127.0.0.1", app.port);
    socket.setSoTimeout(20_000);
    String head = "POST %s HTTP/1.1\r\nHost: %s\r\n%s\r\n\r\n".formatted(path, host, headers);
    socket.getOutputStream().write(head.getBytes(UTF_8));
    return socket;
  }

  @ParameterizedTest
  @CsvSource({"/large/500000,201,500000", "/large/5000000,201,0", "/async,200,5"})
  void aClientThatHungUpGetsTheReplay(String path, int status, int length) throws IOException {
    String key = App.id();
    try (var socket = send(path, "Do: wait\r\nAuthorization: ann\r\nIdempotency-Key: " + key)) {
      App.until(() -> app.shop.runs.get() == 1);
      socket.setSoLinger(true, 0);
    }
    app.openGate();
    var retry = app.stranger(path).with("Authorization", "ann").key(key);
    App.until(() -> retry.status() != 409);
    assertEquals(length, retry.replayed(status).body().length());
    ranTimes(1);
  }

  @Test
  void aResponsePastTheLimitIsSentAndItsStatusReplayed() {
    var call = app.post("/large/" + (MEGABYTE + 1));
    assertEquals(MEGABYTE + 1, call.ran(201).body().length());
    var replay = call.replayed(201);
    assertEquals("", replay.body());
    assertEquals("true", App.header(replay, "Idempotent-Body-Omitted"));
    assertEquals("/orders/2", App.header(replay, "Location"));
    ranTimes(1);
  }

  @Test
  void aResponseThatTheServerCompressedIsReplayedPlain() {
    var call = app.post("/large/" + MEGABYTE);
    assertEquals(
        "gzip", App.header(call.with("Accept-Encoding", "gzip").ran(201), "Content-Encoding"));
    var replay = call.replayed(201);
    assertEquals(null, App.header(replay, "Content-Encoding"));
    assertEquals("x".repeat(MEGABYTE), replay.body());
  }

  @ParameterizedTest
  @CsvSource({"/writer,é😀 run 1", "/forward,run 1"})
  void writersAndForwardsAreReplayed(String path, String body) {
    var call = app.post(path);
    assertEquals(body, call.ran(200).body());
    assertEquals(body, call.onceSettled().replayed(200).body());
  }

  @Test
  void eventsArriveAsTheyAreSent() {
    var call = app.post("/events");
    var lines = call.start(HttpResponse.BodyHandlers.ofLines()).join().body().iterator();
    String event = lines.next();
    assertTrue(event.endsWith("run 1"), event);
    app.openGate();
    lines.forEachRemaining(line -> assertEquals("", line));
    assertEquals(event + "\n\n", call.replayed(200).body());
  }

  @ParameterizedTest
  @CsvSource({"/timeout,503", "/unwritable,500"})
  void workThatMayHaveTakenEffectNeverRunsAgain(String path, int status) {
    var call = app.post(path);
    call.ran(status);
    assertTrue(call.refused(409).contains("may have taken effect"));
    ranTimes(1);
  }

  @Test
  void redisHoldsDigestsThatExpire() {
    app.redis.delete(app.keys());
    app.post("/pay/1").key("raw-token").ran(201);
    app.post("/like/1").ran(200);
    var lives = app.keys().stream().map(app.redis::getExpire).sorted().toList();
    assertTrue(lives.get(0) >= 0 && lives.get(0) <= 10, lives::toString);
    assertTrue(lives.get(1) > 86_000 && lives.get(1) <= 86_400, lives::toString);
    for (String key : app.keys()) {
      assertFalse((key + app.redis.opsForValue().get(key)).matches("(?s).*(raw-token|secret).*"));
    }
  }
}
